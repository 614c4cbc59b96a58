import sys
import time
from pathlib import Path

import psutil
import pytest

# Plays a legal Azul move; at its third request it does what its argument says.
PROGRAM = """
import json, os, subprocess, sys, time
fault = sys.argv[1]
helper = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL)
with open("pids", "a") as pids:
    print(os.getpid(), helper.pid, file=pids)
for count, line in enumerate(sys.stdin, 1):
    position = json.loads(line)["position"]
    sources = dict(zip("F1 F2 F3 F4 F5 C".split(), [*position["factories"], position["center"]]))
    move = next(f"{name} {tiles[0]}->floor" for name, tiles in sources.items() if tiles)
    answer = json.dumps({"moves": [{"move": move}]})
    if count == 3:
        if fault == "hangs": time.sleep(600)
        if fault == "crashes": sys.exit("out of tiles")
        while fault == "floods": sys.stdout.write("x" * 9999)
        if fault == "chatters": answer += "\\n" + answer
        if fault == "babbles": answer = "bestmove e2e4"
        if fault == "cheats": answer = json.dumps({"moves": [{"move": "C red->9"}]})
        if fault == "sleeps": time.sleep(0.3)
        if fault == "grumbles": print("x" * 10**6, file=sys.stderr)
    print(answer, flush=True)
"""


def against(cli, fault, *words):
    Path("engine.py").write_text(PROGRAM)
    command = f"baseline.command=['{sys.executable}',-S,engine.py,'{fault}']"
    engines = ("engine@candidate=azul_classic", "engine@baseline=external")
    return cli("arena", *engines, command, "pairs=1", *words).report


def survivors():
    pids = [int(pid) for pid in Path("pids").read_text().split()]
    for _ in range(100):
        running = [p for p in psutil.process_iter(["status"]) if p.pid in pids]
        if not (running := [p for p in running if p.info["status"] != psutil.STATUS_ZOMBIE]):
            break
        time.sleep(0.05)
    return running


@pytest.mark.parametrize(
    ("fault", "count", "reason"),
    [
        ("hangs", "crashes", "did not answer in 2.01 s"),
        ("crashes", "crashes", "it ended: out of tiles"),
        ("floods", "crashes", "longer than"),
        ("chatters", "crashes", "it wrote"),
        ("babbles", "crashes", "not JSON: bestmove e2e4"),
        ("cheats", "illegal_moves", "C red->9 is not a legal move"),
    ],
)
def test_a_faulty_program_forfeits_is_restarted_and_leaves_nothing(cli, fault, count, reason):
    report = against(cli, fault, "time_ms=1")
    assert report["engines"]["baseline"][count] == 2
    assert report["metrics"]["score"]["value"] == 1
    assert any(reason in warning for warning in report["warnings"])
    assert len(Path("pids").read_text().splitlines()) == 2
    assert not survivors()


@pytest.mark.parametrize("habit", ["sleeps", "grumbles", "; touch pwned"])
def test_waiting_and_stderr_cost_nothing_and_no_shell_is_used(cli, habit):
    counts = against(cli, habit, "nodes=100")["engines"]["baseline"]
    assert counts["crashes"] == counts["illegal_moves"] == 0
    assert 0 < counts["cpu_seconds"] < 0.3
    assert not Path("pwned").exists()
    assert not survivors()


def test_our_own_server_plays_the_same_match_as_in_process(cli):
    match = ("arena", "engine@candidate=azul_classic", "candidate.depth=3", "pairs=6", "nodes=900")
    server = f"['{sys.executable}',-m,plyground,analyze,engine=azul_classic,position=-]"
    inside = cli(*match, "seed=1").report
    outside = cli(*match, "seed=1", "engine@baseline=external", f"baseline.command={server}").report
    assert inside["metrics"] == outside["metrics"]
    assert inside["engines"]["baseline"]["nodes"] == outside["engines"]["baseline"]["nodes"]
