import pickle
import re
import shutil
import sys
from pathlib import Path

import pytest

from plyground.engines.bridge import conventions as folder
from plyground.engines.bridge.convention import support_points
from plyground.engines.bridge.laws.auction import parse_auction
from plyground.engines.bridge.laws.cards import parse_hand
from plyground.engines.bridge.natural import NaturalBidder
from plyground.errors import UserError

PAGE = Path(__file__).parents[3] / "docs/bridge-conventions.md"
MICHAELS, TABLES = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)
EIGHT_POINTS = parse_hand("KQ952.QJ874.4.82")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "michaels.py").write_text(MICHAELS)
    return tmp_path / "michaels.py"


def over_one_club(bidder):
    return bidder.start(bidder).decide(EIGHT_POINTS, parse_auction("1C")).call


def test_the_convention_in_the_docs_is_measured_and_a_changed_file_does_not_resume(
    file, cli, tmp_path
):
    words = (
        "arena",
        "arena=bidding",
        f"candidate.convention_files=[{file}]",
        f"out={tmp_path / 'run'}",
    )
    words += ("+candidate.knobs.michaels_min=9", "seed=1", "workers=1")
    metrics = cli(*words, "boards=8").report["metrics"]
    assert metrics["kept_rate"]["value"] < 0.01
    assert metrics["fired_rate"]["value"] > 0.5
    file.write_text(MICHAELS.replace("15", "16"))
    done = cli(*words, "boards=9")
    assert done.status == 2
    assert "convention_files" in done.err


def test_a_file_that_a_convention_imports_is_part_of_the_run(file, cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "our_ranges.py").write_text("MOST = 15")
    file.write_text("from our_ranges import MOST\n" + MICHAELS.replace("15", "MOST"))
    words = ("arena", "arena=bidding", f"candidate.convention_files=[{file}]", "filter=false")
    words += (f"out={tmp_path / 'run'}", "seed=1", "workers=1")
    assert cli(*words, "boards=1").status == 0
    (tmp_path / "our_ranges.py").write_text("MOST = 16")
    done = cli(*words, "boards=2")
    assert (done.status, "code" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("knobs", "call"), [({}, "2C"), ({"michaels_min": 9}, "1S"), ({"michaels": False}, "1S")]
)
def test_a_file_s_knobs_change_its_calls(file, knobs, call):
    assert over_one_club(NaturalBidder(knobs, [file])) == call


@pytest.mark.parametrize(
    ("hand", "calls", "call"),
    [
        ("K952.A743.8.9832", "P P 1S P", "2C"),
        ("K95.A7432.8.9832", "P P 1S P", "2S"),
        ("K952.A743.8.9832", "1S P", "2S"),
        ("K743.J952.K3.KJ2", "1S P 3S P 4NT P", "5C"),
        ("Q743.KJ52.K3.K82", "1S P 3S P 4NT P", "5D"),
        ("K743.A952.Q3.Q82", "1S P 3S P 4NT P", "5H"),
        ("KQ43.A952.J3.982", "1S P 3S P 4NT P", "5S"),
    ],
)
def test_the_docs_play_drury_and_answer_with_key_cards(file, hand, calls, call):
    file.write_text(TABLES)
    pair = NaturalBidder(convention_files=[file]).start()
    assert pair.decide(parse_hand(hand), parse_auction(calls)).call == call


@pytest.mark.parametrize(
    ("calls", "seat", "passed", "agreed"),
    [
        ("", 1, (False, False), None),
        ("P P P", 4, (False, True), None),
        ("P P 1S P", 1, (True, False), None),
        ("P P 1S P 2S P", 3, (False, True), "S"),
        ("P P P 1H P 1S P 2S P", 2, (True, False), "S"),
        ("1C P 1H P 1S", 2, (False, False), None),
        ("1H P 2NT P", 1, (False, False), "H"),
        ("1NT P 2H P 2S P 3H P", 1, (False, False), None),
        ("1D P 2D P 2H P 3H P", 1, (False, False), "H"),
    ],
)
def test_a_position_knows_the_seat_the_passed_hands_and_the_suit(calls, seat, passed, agreed):
    auction = parse_auction(calls, dealer=3)
    p = NaturalBidder().start().node(auction, auction.to_call % 2).position
    assert (p.seat, (p.passed_hand, p.partner_passed_hand), p.agreed_suit) == (seat, passed, agreed)


@pytest.mark.parametrize(("suit", "points"), [("S", 15), ("H", 13), ("C", 10)])
def test_shortness_counts_by_the_number_of_trumps(suit, points):
    assert (support_points[suit] == points).holds(parse_hand("AK9652.K74.9832."))


def test_a_worker_needs_no_access_to_the_file(file):
    sent = pickle.dumps(NaturalBidder(convention_files=[file]))
    file.unlink()
    bidder = pickle.loads(sent)
    assert (over_one_club(bidder), over_one_club(bidder.concealed())) == ("2C", "1S")


def test_a_file_takes_the_place_of_the_shipped_convention_of_its_name(file):
    bidder = NaturalBidder(convention_files=[file.rename(file.with_name("landy.py"))])
    assert (over_one_club(bidder), "landy_min" in bidder.all_knobs) == ("2C", False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_a_file_from_windows_is_read(file, encoding):
    file.write_text(f"# 2♣\n{MICHAELS}", encoding, newline="\r\n")
    assert over_one_club(NaturalBidder(convention_files=[file])) == "2C"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def cue_bid(p):", "def cue_bid(p)", "expected ':'"),
        ('"(1m)"', '"1m"', "brackets"),
        ('@CONVENTION.book.after("(1m)")', '@CONVENTION.book.after("Pass (1m)")', "no auction"),
        ('"(1C) 2C (*)", "(1D) 2D (*)"', '"(1C) 1C (*)", "(1D) XX (*)"', "no auction"),
        ("Convention(\n", "Convention(rivals='landy',\n", "rivals must be a tuple"),
        ("CONVENTION = ", "Convention(card=['Landy'])\nCONVENTION = ", "card must be a dict"),
        ('(length["S"] >= 5)', '(lenght["S"] >= 5)', "NameError"),
        ('(length["H"] >= 5) &', '(length["H"] >= 5) and', "combine constraints"),
        ('p.knobs["michaels_min"]', 'p.knobs["michael_min"]', "did you mean michaels_min"),
        ("p.bid(p.calls[0][1])", '"2N"', "2N, which is no call"),
        (", majors, ", ", True, ", "`when` must be a Constraint"),
        (", majors, ", ", honours(lambda h: h['X']), ", "ValueError.*for the hand KQ952"),
        (", majors, ", ", honours(lambda h: hcp > 5), ", "must give True or False"),
        (", majors, ", ", honours('AK'), ", "takes a function"),
        ("Force.ROUND, ", "", "`force` must be a Force"),
    ],
)
def test_a_mistake_is_reported_with_its_line(file, old, new, message):
    line = MICHAELS[: MICHAELS.index(old)].count("\n") + 1
    file.write_text(MICHAELS.replace(old, new).replace("hcp,", "hcp, honours,"))
    with pytest.raises(UserError, match=rf"michaels\.py, line {line}: .*{message}"):
        over_one_club(NaturalBidder(convention_files=[file]))


@pytest.mark.parametrize("name", folder.conventions())
def test_a_copy_of_a_shipped_convention_loads(name, tmp_path):
    copy = shutil.copy(Path(folder.__file__).with_name(f"{name}.py"), tmp_path)
    own = NaturalBidder(convention_files=[copy]).own_conventions[name]
    assert len(own.book.tables) == len(folder.conventions()[name].book.tables)


@pytest.mark.parametrize(
    ("hearts", "call"), [("== 5", "2C"), ("!= 5", "1S"), ('== length["S"]', "2C"), ("== 4", "1S")]
)
def test_a_length_can_be_equal(file, hearts, call):
    file.write_text(MICHAELS.replace('length["H"] >= 5', f'length["H"] {hearts}'))
    assert over_one_club(NaturalBidder(convention_files=[file])) == call


def test_explaining_warns_of_a_knob_whose_convention_is_off(cli):
    words = "analyze", "engine=bridge_natural", "+engine.knobs.landy_min=5", "auction=1NT-2C"
    assert "landy_min has no effect" in cli(*words).report["warnings"][0]


def test_a_file_that_defines_no_convention_is_named(file):
    file.write_text("")
    with pytest.raises(UserError, match=r"michaels\.py must define CONVENTION"):
        NaturalBidder(convention_files=[file])


def test_a_file_in_the_package_s_folder_is_a_knob(file, monkeypatch):
    monkeypatch.setattr(folder, "__path__", [*folder.__path__, str(file.parent)])
    folder.conventions.cache_clear()
    try:
        assert over_one_club(NaturalBidder()) == "1S"
        assert over_one_club(NaturalBidder({"michaels": True})) == "2C"
    finally:
        folder.conventions.cache_clear()
        del sys.modules[f"{folder.__name__}.michaels"]
