import gzip

import pytest

from plyground.arenas.backgammon.moves_file import read_decisions
from plyground.errors import UserError


@pytest.fixture
def sample(fixtures):
    return fixtures / "backgammon_decisions.jsonl"


def test_decisions_are_grouped_by_game(sample):
    first, second = read_decisions(sample)
    assert (len(first), len(second)) == (2, 1)
    assert first[0].equities == {"sGfwATDgc/ABMA": 0.15, "4HPiASjgc/ABMA": 0.25}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("[3, 1]", '"31"').replace("0.15", '"0.15"').strip().encode(),
    ],
)
def test_other_ways_to_save_a_file_give_the_same_decisions(sample, tmp_path, saved):
    (tmp_path / "saved").write_bytes(saved(sample.read_text()))
    assert read_decisions(tmp_path / "saved") == read_decisions(sample)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("[6, 5]", "[6, 7]", "line 2: a roll is two dice"),
        ("[6, 5]", "[6, 4]", "line 2: 4HPwAyDgc/ABMA is no result"),
        ('"dice"', '"roll"', 'line 1: an object with "dice"'),
        ('"game": 1', '"format": 2', "line 3: decision format 2 needs a newer"),
        ("0.04", "NaN", "line 2: an equity is a number"),
        ('"game": 1}', '"game": 1', "line 3: not one JSON object"),
        ("sGfwATDgc/ABMA", "4HPiASjgc/ABMA", "line 1: 4HPiASjgc/ABMA is listed twice"),
    ],
)
def test_a_wrong_line_is_named(sample, tmp_path, old, new, reason):
    (tmp_path / "wrong").write_text(sample.read_text().replace(old, new))
    with pytest.raises(UserError, match=reason):
        read_decisions(tmp_path / "wrong")


def test_empty_cut_and_missing_files_are_refused(sample, tmp_path):
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "cut").write_bytes(gzip.compress(sample.read_bytes())[:-20])
    for name in ("empty", "cut", "missing"):
        with pytest.raises(UserError, match=name):
            read_decisions(tmp_path / name)
