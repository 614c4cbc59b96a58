from collections import Counter

import pytest

from plyground.engines.bridge.deals.dealing import BLOCK, SeededBoards, cells_of
from plyground.engines.bridge.hand_sets.constraints import GRID, SHAPES
from plyground.engines.bridge.laws.cards import format_deal, parse_deal, parse_hand, rotation
from plyground.errors import UserError


def test_a_hand_is_the_same_however_it_is_spelt():
    assert parse_hand(" ak10982.-.3qj4.765") == parse_hand("AKT982..QJ43.765")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("AK2.QJ43.T98.76", "12 cards"),
        ("AA2.QJ43.T98.765", "SA twice"),
        ("AKx.QJ43.T98.765", "not a rank"),
        ("AK2 QJ43 T98 765", "four suits"),
    ],
)
def test_a_wrong_hand_is_refused_with_the_reason(text, reason):
    with pytest.raises(UserError, match=reason):
        parse_hand(text)


def test_boards_follow_the_cycle_of_law_2():
    vulnerable = {"None": (1, 8, 11, 14), "NS": (2, 5, 12, 15), "EW": (3, 6, 9, 16)}
    vulnerable["All"] = (4, 7, 10, 13)
    for name, numbers in vulnerable.items():
        for number in numbers:
            assert rotation(number) == rotation(number + 16) == ((number - 1) % 4, name)


def test_a_seed_stands_for_one_run_of_whole_deals():
    numbers = (1, 2, BLOCK, BLOCK + 1)
    deals = [SeededBoards(0).board(number).deal for number in numbers]
    assert deals == [parse_deal(format_deal(SeededBoards(0).board(n).deal)) for n in numbers]
    assert len({*deals, SeededBoards(1).board(1).deal}) == 5


def test_dealer_and_vulnerability_can_be_fixed_without_changing_the_cards():
    board = SeededBoards(3, dealer=0, vulnerability="All").board(2)
    assert (board.dealer, board.vulnerability, board.deal) == (
        0,
        "All",
        SeededBoards(3).board(2).deal,
    )


def test_shapes_are_dealt_as_often_as_they_should_be():
    cells = cells_of(SeededBoards(5).block(0))
    patterns = Counter(tuple(sorted(shape)) for shape in SHAPES[cells.ravel() % GRID[1]].tolist())
    assert patterns[2, 3, 4, 4] / cells.size == pytest.approx(0.2155, abs=0.012)
    assert patterns[3, 3, 3, 4] / cells.size == pytest.approx(0.1054, abs=0.01)
    for hand, cell in zip(SeededBoards(5).board(1).deal, cells[0], strict=True):
        assert (hand.hcp, hand.shape) == (cell // GRID[1], tuple(SHAPES[cell % GRID[1]]))
