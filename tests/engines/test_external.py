import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from plyground.arenas.elo import EloArena
from plyground.engines.external import External
from plyground.runs.run import Run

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
        if fault == "scrawls": answer = json.dumps({"moves": [{"move": "\\x1b[2J\\ud800"}]})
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
        ("scrawls", "illegal_moves", r"\x1b[2J\ud800"),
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


# Gives the lowest free square of tic-tac-toe, after running the code in its argument.
FIRST_SQUARE = """
import json, subprocess, sys
for line in sys.stdin:
    request = json.loads(line)
    exec(sys.argv[1])
    square = min(set(range(9)) - set(request["position"]["history"]))
    print(json.dumps({"moves": [{"move": square}]}), flush=True)
"""


def first_square(code="pass", plays="tic_tac_toe"):
    return External(command=(sys.executable, "-S", "-c", FIRST_SQUARE, code), plays=plays)


def test_a_program_that_cannot_play_stops_the_run_with_its_stderr(cli):
    Path("dead.sh").write_text("printf 'no \\033[31mlibrary\\033[0m\\nbye\\033c\\n' >&2; exit 127")
    engines = "game=tic_tac_toe", "engine@candidate=openspiel_mcts", "engine@baseline=external"
    words = "baseline.command=[sh,dead.sh]", "nodes=50", "sprt.elo0=0", "sprt.elo1=50"
    done = cli("arena", *engines, *words)
    assert done.status == 1 and "accept_h1" not in done.out
    assert "exit status 127" in done.err and "  no library\n  bye\\x1bc" in done.err


def test_thinking_in_a_new_process_for_each_move_is_charged():
    think = "import time\nwhile time.process_time() < 0.04: pass"
    engine = first_square(f"subprocess.run([sys.executable, '-S', '-c', {think!r}])")
    result = EloArena(candidate=engine, baseline=first_square(), pairs=1, time_ms=2).run(Run(0))
    counts = result.engines["candidate"]
    assert counts["cpu_seconds"] > 0.03 * counts["moves"]
    assert counts["overruns"] == counts["moves"]
    assert "the candidate overran" in result.warnings[0]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
@pytest.mark.parametrize("owner_is_killed", [False, True])
def test_a_detached_orphan_ends_with_the_run(tmp_path, monkeypatch, owner_is_killed):
    monkeypatch.chdir(tmp_path)
    script = "(setsid sleep 600 >/dev/null & echo $! > pids); read line; echo ready; read line"
    owner = (
        "import os; from plyground.engines.processes.child import Child\n"
        f"child = Child(['sh', '-c', {script!r}]); child.exchange(b'', 60)\n"
    )
    subprocess.run([sys.executable, "-c", owner + ("os._exit(1)" if owner_is_killed else "")])
    assert not survivors()


def test_a_program_is_told_its_clock(tmp_path):
    log = tmp_path / "requests"
    engine = first_square(f"print(line.strip(), file=open({str(log)!r}, 'a'))")
    EloArena(candidate=engine, baseline=first_square(), pairs=1, tc="10+0.1").run(Run(0))
    first_move = json.loads(log.read_text().splitlines()[1])
    assert [first_move[key] for key in ("time_ms", "clock_ms", "increment_ms")] == [600, 10100, 100]


def test_two_programs_play_a_users_game_named_by_its_path(cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    Path("noughts.py").write_text(
        "from plyground.engines.openspiel.game import OpenSpielGame\n"
        "class Noughts(OpenSpielGame):\n"
        "    def __init__(self): super().__init__('tic_tac_toe')\n"
    )
    Path("engine.py").write_text(FIRST_SQUARE)
    words = ["pairs=1", "engine@candidate=external", "engine@baseline=external"]
    for role in ("candidate", "baseline"):
        words.append(f"{role}.command=['{sys.executable}',-S,engine.py,pass]")
    report = cli("arena", "game=noughts.Noughts", *words).report
    assert report["details"]["pentanomial"] == [0, 0, 1, 0, 0]
    for game, reason in (("noughts.Crosses", "cannot import"), ("os.path", "is not a Game")):
        assert reason in cli("arena", f"game={game}", *words).err
