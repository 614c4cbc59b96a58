import numpy as np
import pytest

from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.deals.where import Where
from plyground.errors import UserError

SEEDED = SeededBoards(8)
BOARDS = [SEEDED.board(number) for number in range(1, 600)]


def losers(hand):
    return sum(rank not in held for held in hand.holdings for rank in "AKQ"[: len(held)])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("hcp(north) >= 15", lambda n, e, s, w, d: n.hcp >= 15),
        (" 12 <= HCP( Dealer )\n<= 14", lambda n, e, s, w, d: 12 <= d.hcp <= 14),
        ("hcp(east) + hcp(west) > 2 * 12 - -1", lambda n, e, s, w, d: e.hcp + w.hcp > 25),
        (
            "spades(south) == 5 && !balanced(south) || clubs(west) < 1",
            lambda n, e, s, w, d: (
                (s.shape[0] == 5 and sorted(s.shape) != [2, 3, 3, 5]) or not w["C"]
            ),
        ),
        ("hcp(north, hearts) == 10", lambda n, e, s, w, d: n["H"].startswith("AKQJ")),
        ("losers(east) <= 5", lambda n, e, s, w, d: losers(e) <= 5),
        ("controls(west) - 2 * aces(west) != 1", lambda n, e, s, w, d: str(w).count("K") != 1),
        (
            "hascard(north, SA) + hascard(north, 10d) + hascard(south, 2C) >= 2",
            lambda n, e, s, w, d: ("A" in n["S"]) + ("T" in n["D"]) + ("2" in s["C"]) >= 2,
        ),
        (
            "shape(north, any 4333 + 54xx - 5422)",
            lambda n, e, s, w, d: min(n.shape) == 3 or (n.shape[:2] == (5, 4) and n.shape[2] != 2),
        ),
    ],
)
def test_a_condition_keeps_the_deals_that_counting_the_cards_does(text, meant):
    expected = [bool(meant(*board.deal, board.deal[board.dealer])) for board in BOARDS]
    assert 0 < sum(expected) < len(BOARDS)
    assert Where(text).meets(*SEEDED.holdings(0))[: len(BOARDS)].tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a condition"),
        ("hcp(north) = 15", "not a condition"),
        ("hcp(north)", "is a number"),
        ("hcp(north) > 9 and 3", "is a number"),
        ("hpc(north) > 9", "did you mean hcp"),
        ("hcp(nroth) > 9", "did you mean north"),
        ("hcp(north, spade) > 3", "did you mean spades"),
        ("hascard(north)", r"hascard\(north, SA\)"),
        ("hascard(north, S1)", "not a card"),
        ("shape(north, 4444)", "not a shape"),
        ("hcp(north) > 9 ** 9 ** 9", "not allowed"),
        ("hcp(north).real > 9", "not allowed"),
        ("print(north)", "no function called print"),
        ("open('made', 'w')", "not allowed"),
        ("(" * 400 + "1" + ")" * 400, "not a condition"),
        ("hcp(north) > 1 or " * 100, "longer than"),
    ],
)
def test_anything_else_is_refused_and_not_run(text, message):
    with pytest.raises(UserError, match=message):
        Where(text)


def test_a_condition_on_no_hand_holds_for_every_deal():
    assert np.all(Where("1 < 2").meets(*SEEDED.holdings(0)) == [True] * 4096)
