import pytest

from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.hand_sets.constraints import ANY, hcp, length
from plyground.engines.bridge.hand_sets.valuation import balanced, good_suit, stopper
from plyground.engines.bridge.laws.auction import parse_auction
from plyground.engines.bridge.laws.cards import parse_hand
from plyground.engines.bridge.rulebook.agreements import Played, System
from plyground.engines.bridge.rulebook.rules import Book, Convention, Rule, parse_pattern
from plyground.engines.bridge.rulebook.tree import Methods, tree


def opening(*rules):
    book = Book()
    book.after("")(lambda _: [*rules, Rule("Pass", ANY, "the rest")])
    system = System((), (Played("test", Convention(book=book)),), (15, 17))
    return tree(Methods(system), Methods(system)).node(parse_auction(""))


def test_constraints_mean_what_they_say():
    mixed = (hcp.between(8, 14) & ~stopper("S")) | (balanced & (length["H"] > length["D"]))
    for number in range(1, 200):
        for hand in SeededBoards(1).board(number).deal:
            spades, (_, hearts, diamonds, _) = hand["S"], hand.shape
            stopped = any(r in spades and len(spades) >= n for n, r in enumerate("AKQJ", 1))
            even = sorted(hand.shape) in ([3, 3, 3, 4], [2, 3, 4, 4], [2, 3, 3, 5])
            expected = (8 <= hand.hcp <= 14 and not stopped) or (even and hearts > diamonds)
            assert mixed.holds(hand) == expected


def test_python_s_own_and_is_refused():
    with pytest.raises(TypeError, match="&"):
        _ = 12 <= hcp <= 14


def test_the_highest_priority_wins_and_then_the_first_rule():
    rules = Rule("1C", ANY, "a"), Rule("1D", ANY, "b"), Rule("1S", hcp >= 10, "c", priority=1)
    assert opening(*rules).decide(parse_hand("AK2.QJ43.T98.765")).call == "1S"
    assert opening(*rules).decide(parse_hand("A32.QJ43.T98.765")).call == "1C"


def test_a_call_denies_the_hands_that_an_earlier_rule_takes():
    p = opening(Rule("2C", hcp >= 20, "a"), Rule("1S", length["S"] >= 5, "b"), Rule("1C", ANY, "c"))
    shown = p.explain("1C")[1]
    assert (shown.hcp.max, shown.length["S"].max) == (19, 4)


def test_a_rule_about_honours_denies_nothing():
    p = opening(Rule("2S", (length["S"] >= 6) & good_suit("S"), "a"))
    assert parse_hand("765432.A43.T9.76") in p.explain("Pass")[1]


@pytest.mark.parametrize("pattern", ["1NT Pass", "(1NT) (Pass)", "1N (Pass)"])
def test_a_wrong_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match="in '"):
        parse_pattern(pattern)
