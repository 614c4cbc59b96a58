import datetime
import io
import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from plyground.arenas.moves.grader import Grader, Judge
from plyground.engines.interface import Budget
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.mcts import OpenSpielMcts
from plyground.errors import UserError
from plyground.workflows import library as shelf
from plyground.workflows.library import (
    Drill,
    Library,
    Match,
    NoSuchReview,
    Turn,
    drill,
    importing,
    judging,
)

GAME = OpenSpielGame("tic_tac_toe")
JUDGE = Judge(engine=OpenSpielMcts(plays=GAME), budget=Budget(nodes=1000))
BLUNDERS = [0, 3, 1, 4, 8, 7, 2]  # 3 loses, 4 and 7 lose at once, and 8 misses the win


def match_of(moves, names=("Ann", "Bob"), **fields):
    turns = [Turn(position={"history": moves[:n]}, move=str(m)) for n, m in enumerate(moves)]
    return Match(game=GAME.name, names=list(names), turns=turns, **fields)


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library.sqlite")


def test_any_games_matches_are_judged_once_and_a_bad_one_is_named(library):
    good = match_of(BLUNDERS, date=datetime.date(2024, 1, 2))
    matches = [match_of([0, 0], source="bad"), good, good]
    bad, first, copy = (m for m in shelf.add_matches(library, matches, JUDGE) if m.key or m.problem)
    assert bad.name == "bad" and bad.problem.startswith("move 2") and not bad.key
    assert first.key == copy.key and (first.known, copy.known) == (False, True)
    assert next(shelf.add_matches(library, [good], JUDGE)).known
    assert shelf.players(library, GAME.name) == {"Ann": 1, "Bob": 1}
    study = shelf.study(library, GAME.name, ["ANN"])
    assert study.totals.blunders == 1 and study.splits["phase"][0].name == "middle game"
    assert study.totals.pr is None and study.course[0][0] == good.date
    library.delete(first.key)
    with pytest.raises(NoSuchReview):
        library.review(first.key)


def test_an_import_that_is_stopped_loses_nothing(library, monkeypatch):
    monkeypatch.setattr(judging, "_STRETCH", 2)
    matches, asked, judge = [match_of([4, 0]), match_of(BLUNDERS)], [], Grader.judge
    monkeypatch.setattr(Grader, "judge", lambda *given: asked.append(given) or judge(*given))
    with closing(shelf.add_matches(library, matches, JUDGE)) as work:
        next(message for message in work if message.done > 1.5)
    assert len(library.summaries()) == 1
    asked.clear()
    *_, last = shelf.add_matches(library, matches, JUDGE)
    assert len(asked) == 3 and library.review(last.key).moves == len(BLUNDERS)


def test_a_copy_that_lacks_turns_in_the_middle_is_the_same_match(library):
    game = OpenSpielGame("connect_four")
    moves = [0, 1, 2] * 3 + [4, 5, 6] * 2

    def add(key, moves, without=()):
        turns = [turn for n, turn in enumerate(match_of(moves).turns) if n not in without]
        match = Match(game=game.name, names=["Ann", "Bob"], turns=turns)
        review = shelf.Review(game=game.name, names=match.names, key=key, judge="", judgements=[])
        library.add(review, match.course())

    add("whole", moves)
    add("with a gap", moves, without=(5, 6))
    add("another", [*moves[:-1], 3])
    assert {one.key for one in library.summaries()} == {"whole", "another"}
    library.delete("whole")
    assert [one.key for one in library.summaries()] == ["another"]


def read_json_match(content):
    return match_of(json.loads(content))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def ends_of(library, files):
    work = shelf.add_files(library, files, read_json_match, JUDGE)
    return {one.name: one.problem for one in work if one.key or one.problem}


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_zip_file_is_named_and_the_rest_go_on(library, method):
    good = zipped({"a": "[4, 0]"}, method)
    files = [(f"{at}.zip", good[:at] + b"\xff" + good[at + 1 :]) for at in range(len(good))]
    ends = ends_of(library, [*files, ("good.zip", good)])
    assert len(ends) == len(files) + 1 and ends["good.zip/a"] is None and any(ends.values())
    assert len(library.summaries()) == 1


def test_no_member_of_a_zip_file_is_passed_over_in_silence(library, monkeypatch):
    monkeypatch.setattr(importing, "MAX_BYTES", 10)
    ends = ends_of(library, [("z.zip", zipped({"../up": "[4]", "long": " " * 11, ".hid": ""}))])
    assert ends.keys() == {"z.zip/../up", "z.zip/long"} and ends["z.zip/../up"] is None
    assert "longer than the limit" in ends["z.zip/long"]


def test_zip_files_are_not_all_open_at_once(library, tmp_path):
    files = [(f"{number}.zip", tmp_path / f"{number}.zip") for number in range(50)]
    for _, path in files:
        path.write_bytes(zipped({"a": "[4]"}))
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    work = shelf.add_files(library, files, read_json_match, JUDGE)
    assert len(os.listdir("/dev/fd")) < before + 10  # noqa: PTH208
    assert sum(bool(one.key) for one in work) == 50


def test_a_match_is_judged_again_once_the_users_engine_is_edited(library, tmp_path, monkeypatch):
    source = tmp_path / "own_judge.py"
    source.write_text(f"from {OpenSpielMcts.__module__} import *\nclass Own(OpenSpielMcts): ...\n")
    monkeypatch.syspath_prepend(tmp_path)
    judge = Judge(engine=__import__("own_judge").Own(plays=GAME), budget=JUDGE.budget)

    def is_known():
        return [*shelf.add_matches(library, [match_of([4])], judge)][-1].known

    assert not is_known() and is_known()
    source.write_text(source.read_text() + "EDITED = True\n")
    assert not is_known()


def test_a_missed_problem_comes_back_sooner_than_a_solved_one(library, monkeypatch):
    list(shelf.add_matches(library, [match_of(BLUNDERS)], JUDGE))
    chosen, grader = shelf.problems(library, GAME.name, None, least=0.5), JUDGE.start()
    assert [one.judgement.loss for one in chosen] == sorted(
        (one.judgement.loss for one in chosen), reverse=True
    )
    clock, problems = [1000.0], Drill(library, chosen[:2])
    monkeypatch.setattr(drill.time, "time", lambda: clock[0])
    solved = problems.next()
    assert not problems.answer(solved, solved.judgement.best, grader).is_error
    missed = problems.next()
    assert missed != solved and problems.answer(missed, missed.judgement.move, grader).is_error
    assert problems.next() is None and problems.counts() == {"due": 0, "new": 0, "later": 2}
    clock[0] += 600
    assert Drill(library, chosen[:2]).next() == missed and problems.counts()["due"] == 1
    clock[0] += 2 * 86400
    problems.answer(solved, solved.judgement.best, grader)
    assert library.cards()[solved.key].due == clock[0] + 3 * 86400


def test_a_game_without_pictures_gets_a_deck_of_text_boards(library):
    list(shelf.add_matches(library, [match_of(BLUNDERS)], JUDGE))
    deck = shelf.anki_deck(GAME, shelf.problems(library, GAME.name, ["Ann"]))
    assert "collection.anki2" in zipfile.ZipFile(io.BytesIO(deck)).namelist()


def test_the_apps_old_reviews_are_read_in_once(library, fixtures, tmp_path):
    shutil.copy(fixtures / "web/review-1.json", tmp_path / "abc.json")
    (tmp_path / "torn.json").write_text("{")
    (tmp_path / "nan.json").write_text((tmp_path / "abc.json").read_text().replace("2.0", "NaN"))
    _, fault = shelf.import_old_reviews(library, tmp_path)
    review = library.review("abc")
    assert "torn.json is damaged" in fault and review.totals[0].blunders == 1
    assert review.judgements[0].position["history"] == [0, 3, 1, 4]
    assert [option.move for option in review.judgements[0].choices] == list("26578")
    library.delete("abc")
    shelf.import_old_reviews(library, tmp_path)
    assert not library.summaries()


def test_an_old_backgammon_review_keeps_its_totals(library, tmp_path):
    choices = [
        {"move": "8/5 6/5", "value": 0.2, "played": False},
        {"move": "6/5 6/3", "value": -0.2, "played": True},
    ]
    turn = {"position": "4HPwATDgc/ABMA:cIkFAAAAAAAA", "move": "6/3 6/5", "seat": 1, "roll": "31"}
    turn |= {"loss": 0.4, "grade": "blunder", "luck": 0.2, "choices": choices}
    labels = "PR", "Checker errors", "Cube errors", "Luck", "Decisions"
    texts = [("–", "0.000", "0.000", "+0.000", "0"), ("200.0", "0.400", "0.000", "+0.200", "1")]
    old = {"format": 1, "game": "backgammon", "names": ["Ann", "Bob"], "engine": "bg_net"}
    old |= {"judgements": [turn], "totals": [dict(zip(labels, one, strict=True)) for one in texts]}
    (tmp_path / "abc.json").write_text(json.dumps(old))
    assert not shelf.import_old_reviews(library, tmp_path)
    assert [(one.pr, one.luck) for one in library.review("abc").totals] == [(None, 0), (200, 0.2)]
    ((_, error),) = shelf.problems(library, "backgammon", ["Bob"], kind="checker")
    assert (error.move, error.best) == ("6/5 6/3", "8/5 6/5")


def test_format_1_opens_and_another_file_is_left_alone(library, fixtures):
    with closing(sqlite3.connect(library.path)) as db:
        db.executescript((fixtures / "library-1.sql").read_text())
    (summary,) = library.summaries()
    assert library.review(summary.key).totals[1].blunders == 1 and len(library.cards()) == 1
    for version, reason in ((2, "newer Plyground"), (0, "another program")):
        with closing(sqlite3.connect(library.path)) as db:
            db.execute(f"PRAGMA user_version = {version}")
        with pytest.raises(UserError, match=reason):
            library.summaries()
    library.path.write_text("no database " * 20)
    with pytest.raises(UserError, match="cannot use the library"):
        library.summaries()
