import csv
import ctypes
import gzip
import itertools
import os

import pytest

from plyground.engines.bridge.conventions import conventions
from plyground.engines.bridge.epbot import EPBot
from plyground.engines.bridge.laws.auction import parse_auction
from plyground.engines.bridge.laws.cards import (
    Board,
    parse_deal,
    parse_hand,
    parse_seat,
    parse_vulnerability,
)
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.pair import bid_board
from plyground.errors import RunError, UserError


@pytest.fixture
def library():
    if not (path := os.environ.get("PLYGROUND_EPBOT")):
        pytest.skip("PLYGROUND_EPBOT is not set")
    return path


class StandIn:
    """A library that notes what it is told, and always bids 2NT."""

    def __init__(self):
        self.told = []

    def __getattr__(self, name):
        def function(*arguments):
            self.told.append((name, *arguments[1:]))
            return 14 if name == "epbot_get_bid" else 0

        return function


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    (tmp_path / "lib.so").touch()
    made = StandIn()
    monkeypatch.setattr(ctypes, "CDLL", lambda _: made)
    return made, EPBot(tmp_path / "lib.so")


def test_hands_calls_and_vulnerability_are_put_in_epbot_s_terms(stand_in):
    library, bot = stand_in
    auction = parse_auction("1S X", dealer=1, vulnerability="NS")
    assert bot.start(bot).decide(parse_hand("AK2.QJ43.T98.765"), auction).call == "2NT"
    assert ("epbot_new_hand", 3, b"765\nT98\nQJ43\nAK2", 1, 2, 0, 0) in library.told
    assert [told[1:3] for told in library.told if told[0] == "epbot_set_bid"] == [
        (1, 8),
        (2, 1),
        (3, 14),
    ]


def test_an_illegal_call_stops_the_run(stand_in):
    _, bot = stand_in
    with pytest.raises(RunError, match="illegal call 2NT"):
        bot.start(bot).decide(parse_hand("AK2.QJ43.T98.765"), parse_auction("3C"))


def test_a_forked_process_is_refused_before_it_can_hang(stand_in, monkeypatch):
    _, bot = stand_in
    bot.start(bot)
    monkeypatch.setattr(os, "getpid", lambda: -1)
    with pytest.raises(RunError, match="forked"):
        bot.start(bot)


def test_a_missing_or_wrong_library_is_refused(tmp_path):
    (tmp_path / "text.so").write_text("not a library")
    reasons = {
        None: "needs the path",
        tmp_path / "no.so": "not a file",
        tmp_path / "text.so": "not an EPBot",
    }
    for path, reason in reasons.items():
        with pytest.raises(UserError, match=reason):
            EPBot(path).start(NaturalBidder())


def test_an_unknown_convention_is_refused(library):
    with pytest.raises(UserError, match="did you mean Leaping Michaels"):
        EPBot(library, conventions={"Leaping Michael": True}).start(NaturalBidder())


def test_it_bids_the_reference_auctions(library, reference_data):
    pair = EPBot(library).start(EPBot(library))
    with gzip.open(reference_data / "bridge/auctions.tsv.gz", "rt") as file:
        for row in itertools.islice(csv.DictReader(file, delimiter="\t"), 200):
            conditions = parse_seat(row["dealer"]), parse_vulnerability(row["vulnerability"])
            board = Board(1, parse_deal(row["deal"]), *conditions)
            assert str(bid_board(board, pair, pair)[0]) == row["auction"]


@pytest.mark.parametrize(
    ("calls", "seat", "suit"), [("1NT P 2H", 2, "S"), ("2H 4C", 1, "S"), ("1NT 2NT", 1, "D")]
)
def test_it_reads_our_conventions_only_if_they_are_advertised(library, calls, seat, suit):
    ours = NaturalBidder({name: not known.rivals for name, known in conventions().items()})
    for told, known in ((ours, True), (ours.concealed(), False)):
        readings = EPBot(library).start(told).read(parse_auction(calls), 1 - seat % 2)
        assert (readings[seat].length[suit].min == 5) == known


def test_it_takes_every_card_that_the_knobs_can_make(library):
    for on, low in itertools.product((True, False), range(11, 17)):
        knobs = {name: on and not known.rivals for name, known in conventions().items()}
        knobs[("landy", "dont", "cappelletti")[low % 3]] = on
        knobs |= {"notrump_min": low, "notrump_max": low + 2}
        shown = EPBot(library).start(NaturalBidder(knobs)).read(parse_auction("1NT"), 1)[0]
        assert shown.hcp.min == min(max(low, 12), 15)


@pytest.mark.parametrize(("calls", "forces"), [("1C P 1H", True), ("1S P 2S", False)])
def test_we_know_which_of_its_calls_force(library, calls, forces):
    position = NaturalBidder().start(EPBot(library)).node(parse_auction(calls), 1).position
    assert bool(position.said(1).force) == forces


def test_we_read_its_conventions(library):
    pair = NaturalBidder().start(EPBot(library))
    assert pair.read(parse_auction("1S 2S"), 0)[1].length["H"].min == 5
