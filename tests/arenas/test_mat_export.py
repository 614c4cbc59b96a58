"""GNU Backgammon imports what the arenas write, to the same boards and score."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from plyground.engines.backgammon.formats.ids import position_id
from plyground.engines.backgammon.game import Backgammon, BackgammonMatch, Stakes
from plyground.engines.backgammon.gnubg_cli import find_gnubg

pytestmark = pytest.mark.skipif(not find_gnubg(), reason="the gnubg program is not installed")


def played(cli, folder, *words):
    rivals = "engine@baseline=bg_net", "candidate.doubles=greedy"
    assert cli("arena", *words, *rivals, "mat=true", "seed=3", "out=m").status == 0
    pairs = map(json.loads, (folder / "m/records.jsonl").read_text().splitlines())
    return [(pair["seed"], game) for pair in pairs for game in pair["games"]]


def imported(folder, name, jacoby=False):
    """What GNUBG says of the file, and its own text of every position."""
    script = f"set jacoby {'on' if jacoby else 'off'}\nimport mat {name}\nshow score\n"
    script += "export match text all.txt\n"
    command = [find_gnubg(), "-t", "-q", "-r", "-s", folder]
    shown = subprocess.run(command, input=script, capture_output=True, text=True)
    assert not re.search("(?i)warning|illegal|invalid|unrecognised", shown.stdout + shown.stderr)
    exported = sorted(folder.glob("all*.txt"))
    text = "".join(path.read_text() for path in exported)
    for path in exported:
        path.unlink()
    return shown.stdout, text


@pytest.mark.parametrize("stakes", [None, Stakes(jacoby=True)])
def test_a_money_session(cli, tmp_path, stakes):
    words = ("cube=true", "jacoby=true") if stakes else ("luck=bg_net",)
    games = played(cli, tmp_path, "arena=money", "pairs=4", *words)
    said, exported = imported(tmp_path, "m/games.mat", jacoby=bool(stakes))
    won, lost = (sum(max(sign * game["points"], 0) for _, game in games) for sign in (1, -1))
    assert f"candidate {won:.0f}, baseline {lost:.0f}" in said
    assert not stakes or any("double" in game["moves"] for _, game in games)
    for seed, game in games:
        assert position_id(Backgammon(stakes).replay(seed, game["moves"])[-2].board) in exported


def test_matches(cli, tmp_path):
    games = played(cli, tmp_path, "arena=match", "length=5", "pairs=1")
    for half, (seed, game) in enumerate(games):
        said, exported = imported(tmp_path, f"m/matches/pair0000{'ab'[half]}.mat")
        *_, before_last, last = BackgammonMatch(Stakes(length=5)).replay(seed, game["moves"])
        score = list(last.stakes.score)
        score[last.winner()] += abs(last.points())
        assert f"candidate {score[half]}, baseline {score[1 - half]}" in said
        assert (score[half] >= 5) == game["score"] and position_id(before_last.board) in exported


def test_with_the_cube_the_default_baseline_is_the_gnubg_program(cli):
    pytest.importorskip("gnubg_nn")
    done = cli("arena", "arena=money", "cube=true", "pairs=1", "out=run")
    assert "gnubg_cli.GnubgCli" in Path("run/config.yaml").read_text()
    refused = cli("arena", "arena=money", "cube=true", "engine@baseline=gnubg")
    assert refused.status == 2 and "gnubg has no cube" in refused.err
    assert done.report["engines"]["baseline"]["name"] == "gnubg_cli"
