import random
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.game import BACKGAMMON, BackgammonMatch, Stakes
from plyground.engines.backgammon.gnubg_cli import find_gnubg
from plyground.engines.backgammon.matches.mat_writer import mat_lines
from plyground.runs.run import Run
from plyground.workflows.backgammon.files import read_match
from plyground.workflows.backgammon.review import RECHECK, MatchReview
from plyground.workflows.library import Library

NET = BgNet(backend="cpu")
BLUNDERS = """\
7 point match
 Game 1
 <b>Ann : 0                     Bob : 0
  1) 31: 6/3 6/5                61: 13/7 8/7
  2)  Doubles => 2               Drops
 Game 2
 <b>Ann : 1                     Bob : 0
  1) 42: 8/4 6/4                53: ????
"""


def test_the_report_has_each_players_errors_and_draws_them(cli, tmp_path):
    (tmp_path / "m.mat").write_text(BLUNDERS)
    done = cli("analyze", "engine=bg_net", "match=m.mat", "out=r")
    values = {name: metric["value"] for name, metric in done.report["metrics"].items()}
    assert values["games"] == 2 and "game 2, row 1" in done.report["warnings"][0]
    assert 0.2 < values["checker_error_1"] < 0.6 and values["checker_error_2"] == 0
    assert 0.2 < values["cube_error_1"] < 0.9 and values["cube_error_2"] > 1
    errors = values["checker_error_1"] + values["cube_error_1"]
    assert values["pr_1"] == pytest.approx(500 * errors / 3) and values["luck_1"] > 0.2
    page = (tmp_path / "r/report.html").read_text()
    assert page.count("XGID=") == 3 and "Better: 8/5 6/5" in page and "<b>Ann" not in page


def test_an_engine_that_ignores_the_cube_says_so(tmp_path):
    (path := tmp_path / "m.mat").write_text(BLUNDERS)
    result = MatchReview(engine=replace(NET, cubeful=False), match=path).run(Run(1))
    assert result.metrics["cube_error_1"].value is None and "cubeless" in result.warnings[-1]


@pytest.mark.parametrize(
    ("words", "reason"),
    [(["engine=bg_net", "match=none.mat"], "none.mat: No such"), (["match=x"], "engine=bg_net")],
)
def test_a_wrong_file_or_engine_is_refused(cli, words, reason):
    done = cli("analyze", *words)
    assert done.status == 2 and reason in done.err


@pytest.mark.parametrize(
    ("name", "gnubgs"),
    [
        ("galaxy-1pt.txt", [0.117, 0.301]),
        ("studio-3pt-4016-points.txt", [0.210, 0.086]),
        ("galaxy-16pt-single-game.txt", [0.0, 0.070]),
    ],
)
def test_totals_are_near_gnubgs(reference_data, name, gnubgs):
    path = reference_data / "backgammon/matches" / name
    metrics = MatchReview(engine=replace(NET, ply=2), match=path).run(Run(1)).metrics
    errors = [metrics[f"checker_error_{number}"].value for number in (1, 2)]
    assert errors == pytest.approx(gnubgs, abs=0.05)


def random_game(seed, names=("Ann", "Bob"), swapped=False, turns=30):
    """The start of a match of arbitrary moves, as a `.mat` file."""
    rules, rng, moves = BackgammonMatch(Stakes(length=5)), random.Random(seed), []
    position = rules.initial()
    for _ in range(turns):
        position = rules.chance(position, seed, 0)
        move = rng.choice([one for one in rules.moves(position) if one != "drop"])
        moves.append((position.with_seats_swapped() if swapped else position, move))
        position = rules.play(position, move)
    lines = mat_lines(names[::-1] if swapped else names, [moves])
    return "\n".join([f'; [EventDate "2024.0{seed}.01"]', *lines, ""])


def values_of(done):
    assert done.status == 0, done.err
    return {name: metric["value"] for name, metric in done.report["metrics"].items()}


def test_a_player_is_followed_across_files_columns_and_spellings(cli):
    Path("all/deeper").mkdir(parents=True)
    Path("all/1.mat").write_text(random_game(1))
    Path("all/copy.txt").write_text(random_game(1, swapped=True))
    Path("all/unfinished.mat").write_text(random_game(1, turns=24))
    Path("all/deeper/2.mat").write_text(random_game(2, ("Cy", "Annie_B")))
    Path("all/notes.txt").write_text("no match")
    with zipfile.ZipFile("all/more.zip", "w") as archive:
        archive.writestr("6.mat", random_game(6, ("ann", "Bob")))
        archive.writestr("4.mat", random_game(4, ("Cy", "Bob")))
        archive.writestr("__MACOSX/._4.mat", "")
    words = "analyze", "engine=bg_net", "player=[Ann,'Annie B']"
    done = cli(*words, "match=all", "out=r")
    pooled, warnings = values_of(done), " ".join(done.report["warnings"])
    assert "all/notes.txt: it is neither" in warnings and "all/more.zip/4.mat" in warnings
    assert "read: 7. Matches newly judged: 5." in done.out and "Where the most is lost" in done.out

    Path("6.mat").write_text(random_game(6, ("ann", "Bob")))
    own = []
    for name, seat in (("all/1.mat", 1), ("all/deeper/2.mat", 2), ("6.mat", 1)):
        metrics = cli("analyze", "engine=bg_net", f"match={name}").report["metrics"]
        own.append((metrics[f"pr_{seat}"]["value"], metrics[f"pr_{seat}"]["n"]))
    assert pooled["pr"] == pytest.approx(sum(pr * n for pr, n in own) / sum(n for _, n in own))
    low, high = done.report["metrics"]["pr"]["ci95"]
    assert pooled["matches"] == 3 and low < pooled["pr"] < high
    page = Path("r/report.html").read_text()
    assert all(title in page for title in ("By score", "By kind of position", "2024-06-01"))

    again = cli(*words, "match='all/**/*.*'")
    assert values_of(again) == pytest.approx(pooled) and "newly judged: 0." in again.out
    assert "Annie_B" in cli("analyze", "engine=bg_net", "match=all").out
    wrong = cli("analyze", "engine=bg_net", "match=all", "player=Anne")
    assert wrong.status == 2 and "did you mean" in wrong.err


def test_one_files_figures_follow_its_own_columns(cli):
    Path("a.mat").write_text(random_game(1))
    Path("b.mat").write_text(random_game(1, swapped=True))
    first, second = (values_of(cli("analyze", "engine=bg_net", f"match={n}.mat")) for n in "ab")
    assert first["pr_1"] == pytest.approx(second["pr_2"]) != first["pr_2"]
    assert len(Library(Path("outputs/library.sqlite")).summaries()) == 1


def test_a_recheck_gives_each_loss_an_interval_and_the_pr_follows(cli):
    Path("m.mat").write_text(BLUNDERS)
    words = "analyze", "engine=bg_net", "match=m.mat"
    before = values_of(cli(*words))
    done = cli(*words, "recheck=true", "rollout.games=36", "rollout.truncate=2")
    after, errors = values_of(done), done.report["details"]["errors"]
    assert len(errors) == 3 and all(
        e["loss_ci95"][0] < e["loss"] < e["loss_ci95"][1] for e in errors
    )
    assert "6/5 6/3" in [option["move"] for error in errors for option in error["choices"]]
    lost = sum(error["loss"] for error in errors if error["seat"] == 0)
    assert before["pr_1"] != after["pr_1"] == pytest.approx(500 * lost / 3)
    kept = cli(*words)
    assert values_of(kept) == after and "rechecked by bg_rollout" in kept.out
    assert f"games: {RECHECK.games}" in cli("analyze", "--help").out


def test_errors_are_exported_as_a_deck_and_as_xgids(cli):
    Path("m.mat").write_text(BLUNDERS.replace("<b>Ann", "<b>[sound:Ann]"))
    values_of(cli("analyze", "engine=bg_net", "match=m.mat", "anki=d.apkg", "xgids=x.txt"))
    worst, *others = map(BACKGAMMON.parse, Path("x.txt").read_text().splitlines())
    assert worst.doubled and len(others) == 2
    with zipfile.ZipFile("d.apkg") as deck:
        assert deck.read("0").startswith(b"<svg") and len(deck.namelist()) == 2 + 6
        with closing(sqlite3.connect(deck.extract("collection.anki2"))) as db:
            notes = [fields for (fields,) in db.execute("SELECT flds FROM notes")]
    assert len(notes) == 3 and all("&lt;b&gt;&#91;sound:Ann]" in note for note in notes)
    values_of(cli("analyze", "engine=bg_net", "match=m.mat", "xgids=x.txt", "kind=checker"))
    assert Path("x.txt").read_text().count("XGID") == 1
    assert "would overwrite" in cli("analyze", "engine=bg_net", "match=m.mat", "xgids=m.mat").err


def test_an_annotated_match_goes_on_from_the_board_after_an_illegal_move(cli):
    rows = "1) 31: 8/5 6/5  61: 13/7 8/6\n2) 42: 8/4 6/4  53: 8/3 6/3\n"
    Path("m.mat").write_text(f"7 point match\nGame 1\nA : 0  B : 0\n{rows}")
    values_of(cli("analyze", "engine=bg_net", "match=m.mat", "annotated=m.sgf"))
    given, written = (read_match(Path(name).read_bytes()) for name in ("m.mat", "m.sgf"))
    assert "illegal" in given.warnings[0] and not written.warnings
    assert [t.position for t in written.turns[-4:]] == [t.position for t in given.turns[-4:]]


@pytest.mark.skipif(not find_gnubg(), reason="the gnubg program is not installed")
@pytest.mark.parametrize("length", [5, 0])
def test_gnubg_opens_an_annotated_match_and_finds_our_figures_in_it(cli, tmp_path, length):
    text = random_game(3).replace("5 point", f"{length} point").replace("Ann", "A]n\\n")
    Path("m.mat").write_text(text)
    ours = values_of(cli("analyze", "engine=bg_net", "match=m.mat", "annotated=m.sgf"))
    written = read_match(Path("m.sgf").read_bytes())
    assert (written.names[0], written.turns) == ("A]n\\n", read_match(text.encode()).turns)
    command = [find_gnubg(), "-t", "-q", "-r", "-s", tmp_path]
    script = "load match m.sgf\nshow statistics match\n"
    shown = subprocess.run(command, input=script, text=True, capture_output=True, check=True).stdout
    totals = re.findall(r"(?:Error|Luck) total[^-+]*([-+][0-9.]+) \(.*?\) +([-+][0-9.]+)", shown)
    checker, luck, cube = ([abs(float(cell)) for cell in row] for row in totals[:3])
    for name, theirs in (("checker_error", checker), ("luck", luck), ("cube_error", cube)):
        assert theirs == pytest.approx([abs(ours[f"{name}_{n}"]) for n in (1, 2)], abs=0.002)
    assert min(cube) > 0
