import gzip
import json
from itertools import islice, pairwise
from pathlib import Path

import pytest

from plyground.arenas.bridge.arena import CardsArena
from plyground.engines.bridge.card_game import BridgeWithCards
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.net import NetBidder
from plyground.engines.search.random_player import RandomEngine
from plyground.errors import UserError
from plyground.runs.run import Run

ALONE, RANDOM = NetBidder(layouts=0), RandomEngine(plays=BridgeWithCards())
BOARD = {
    "deal": "N:AQ2.K53.J97.KQ42 KJ9.QT8.AT53.T98 T8643.A74.KQ2.A5 75.J962.864.J763",
    "dealer": "N",
    "vulnerability": "None",
    "auction": "1NT P 2H P 2S P 4S AP",
    "play": "CT CA C3 C2 S3",
    "tricks": 9,
}


def measured(**settings):
    result = CardsArena(**{"candidate": ALONE} | settings).run(Run(1))
    return result, {name: metric.value for name, metric in result.metrics.items()}


def test_the_network_beats_random_cards_and_ties_with_itself():
    result, figures = measured(baseline=RANDOM, boards=10)
    assert (result.verdict, figures["tricks"] > 2) == ("win", True)
    _, figures = measured(baseline=ALONE, boards=2)
    assert figures["imps"] == figures["tricks"] == 0


def test_the_solver_takes_more_from_random_cards_than_from_the_network():
    ours, random = (measured(candidate=engine, boards=4)[1] for engine in (ALONE, RANDOM))
    for name in ("declaring_loss", "defending_loss"):
        assert 0 <= ours[name] < random[name]


def test_a_wrong_board_is_reported_and_a_deal_counts_once(tmp_path):
    lines = [
        BOARD,
        BOARD | {"auction": "1NT 1C"},
        BOARD | {"play": "CT H4"},
        BOARD | {"auction": "AP"},
    ]
    (file := tmp_path / "played.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result, figures = measured(file=file)
    for words in ("2 is left out: 1C is not a legal", "3's cards are left out", "4 is left out"):
        assert any(words in warning for warning in result.warnings)
    assert "2 boards" in result.title and result.metrics["tricks_over_double_dummy"].n == 1
    assert figures["over_double_dummy_suit_games"] == figures["tricks_over_double_dummy"]


def test_a_session_in_lin_is_a_file_too():
    _, figures = measured(file=Path(__file__).parents[2] / "examples/session.lin", boards=1)
    assert figures["defence_error_difference"] == pytest.approx(
        figures["defence_error"] - figures["defence_error_recorded"]
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"candidate": NaturalBidder()}, "bridge_natural cannot"),
        ({"measures": ("lead",)}, "need a file with the play"),
        ({"measures": ()}, "must list something"),
    ],
)
def test_what_cannot_be_measured_is_refused(settings, message):
    with pytest.raises(UserError, match=message):
        measured(**settings)


def test_the_champions_own_errors_are_those_of_their_file(reference_data):
    file = reference_data / "bridge/played.jsonl.gz"
    _, figures = measured(file=file, boards=4, measures=("lead", "declarer", "defence"))
    with gzip.open(file, "rt") as lines:
        values = [json.loads(line)["double_dummy"] for line in islice(lines, 4)]
    later = [new - old for each in values for old, new in pairwise(each[1:])]
    assert figures["lead_error_recorded"] == sum(each[1] - each[0] for each in values) / 4
    assert figures["declarer_error_recorded"] * len(later) / 2 == pytest.approx(
        -sum(change for change in later if change < 0), rel=0.1
    )
