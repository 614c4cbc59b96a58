import random

import pytest

from plyground.engines.bridge.explanation import explain_auction, explain_board
from plyground.engines.bridge.laws.auction import CALLS, parse_auction
from plyground.engines.bridge.laws.cards import Board, parse_deal
from plyground.engines.bridge.natural import NaturalBidder
from plyground.errors import UserError
from plyground.runs.run import Run
from plyground.workflows.bridge.explain import ExplainAuctions

DEAL = "N:AQ.K532.KJ97.K42 KJ9.QT8.T53.T983 T8643.A74.AQ2.Q5 752.J96.864.AJ76"
PAIR = NaturalBidder().start(NaturalBidder())


def test_each_call_has_its_rule_its_alert_and_what_is_known_so_far():
    calls = explain_auction(PAIR, parse_auction("1NT P 2C P 2H 7C", 1))
    assert [call.seat for call in calls] == [1, 2, 3, 0, 1, 2]
    assert calls[2].decision == ("2C", "system", "Stayman", "asks for a four-card major")
    assert str(calls[4].shown).startswith("15-17 HCP, balanced, 4-5 H")
    assert calls[5].decision == ("7C", "", "", "")


def test_a_call_outside_the_system_is_named_and_keeps_what_was_shown():
    calls = explain_auction(PAIR, parse_auction("1C P 1S P 2NT P 3D P 3S"))
    assert [call.outside for call in calls] == [False] * 8 + [True]
    assert str(calls[8].shown) == str(calls[4].shown)
    assert str(calls[8].shown).startswith("18-19 HCP, balanced")
    assert calls[8].meaning.endswith("outside the system")


def test_no_call_widens_a_reading():
    rng = random.Random(0)
    for _ in range(60):
        auction = parse_auction("")
        while not auction.is_over:
            auction = auction.then(rng.choice([c for c in CALLS if auction.allows(c)][:7]))
            auction = auction.then("Pass") if not auction.is_over else auction
        shown = [call.shown.cells for call in explain_auction(PAIR, auction)]
        assert not any((new & ~old).any() for old, new in zip(shown, shown[4:], strict=False))


def test_a_board_is_bid_on_from_a_given_auction_and_departures_are_marked():
    auction, calls = explain_board(
        PAIR, Board(1, parse_deal(DEAL), 0, "None"), parse_auction("1D P")
    )
    assert auction.is_over
    assert auction.calls[:3] == ("1D", "Pass", "1S")
    assert [call.instead and call.instead.call for call in calls[:3]] == ["1NT", None, None]


def test_analyze_explains_an_auction(cli):
    done = cli(
        "analyze", "engine=bridge_natural", "+engine.knobs.landy=true", 'auction="1NT 2C 2H Pass"'
    )
    assert done.status == 0
    assert "5-4" in done.out
    assert done.report["details"]["calls"][1]["alert"] == "both majors"


def test_boards_have_both_auctions_the_tricks_and_par(tmp_path):
    # Each player holds one whole suit, so par is North's seven spades.
    suits = " ".join("." * suit + "AKQJT98765432" + "." * (3 - suit) for suit in range(4))
    (tmp_path / "my.pbn").write_text(
        f'[Board "1"]\n[Deal "N:{suits}"]\n[Auction "N"]\n4S =1= AP\n[Note "1:mine"]\n\n'
        f'[Board "2"]\n[Dealer "E"]\n\n[Board "3"]\n[Deal "{DEAL}"]\n'
    )
    result = ExplainAuctions(engine=NaturalBidder(), boards=tmp_path / "my.pbn").run(Run(1))
    first, second = result.details["boards"]
    assert first["tricks"]["S"] == {"N": 13, "E": 0, "S": 13, "W": 0}
    assert first["par"] == {"ns_score": 1510, "contracts": ["7S N", "7S S"]}
    assert (first["file"]["ns_score"], first["file"]["calls"][0]["note"]) == (510, "mine")
    assert (second["board"], second["file"], second["ours"]["contract"]) == (3, None, "3NT S")
    assert "no Deal" in result.warnings[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({}, "one of"), ({"auction": "1NT 1C"}, "not a legal"), ({"auction": " "}, "no calls")],
)
def test_a_wrong_request_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        ExplainAuctions(engine=NaturalBidder(), **settings)
