import hashlib

import numpy as np

from plyground.engines.backgammon.features import HANDMADE, encode
from plyground.engines.backgammon.rules.board import ROLL_CHANCES, ROLLS, START, make_board, turned
from plyground.engines.backgammon.rules.moves import legal_results


def described(board):
    return dict(zip(HANDMADE.labels, encode(board).tolist(), strict=True))


def test_the_opening_position():
    row = described(START)
    expected = {"two.24": 1, "one.24": 0, "three.8": 1, "more.6": 2, "half_pips": 84, "off": 0}
    expected |= {"rearmost": 24, "anchors": 1, "back_checkers": 2, "dancing_rolls": 1, "prime": 1}
    assert {label: row[f"mover.{label}"] for label in expected} == expected
    assert (row["race"], row["pips_ahead"], row["pips_behind"]) == (0, 4, 0)


def test_a_full_prime_lets_nothing_escape():
    row = described(make_board({24: 1}, dict.fromkeys(range(2, 8), 2)))
    assert (row["mover.prime"], row["mover.escapes"], row["mover.rolls_blocked"]) == (6, 0, 36)


def test_a_race_begins_when_the_last_checkers_have_passed():
    assert [described(make_board({p: 1}, {12: 1}))["race"] for p in (14, 12)] == [0, 1]


def test_hitting_rolls_are_the_textbook_shots():
    shots = [
        described(make_board({20: 1}, {5 + d: 1}))["mover.hitting_rolls"] for d in range(1, 13)
    ]
    assert shots == [11, 12, 14, 15, 15, 17, 6, 6, 5, 3, 2, 3]


def test_hitting_rolls_are_those_of_the_rules(boards):
    """The feature breaks no home point, and forgets that both dice must be played."""
    chosen = boards[(boards[:, 0, 1:7] != 2).all(axis=1)][::3]
    assert len(chosen) > 100 and chosen[:, 0, 25].max() > 1
    excess = []
    for board in chosen:
        hits = [(legal_results(board, r).boards[:, 0, 25] > board[1, 25]).any() for r in ROLLS]
        excess.append(described(board)["mover.hitting_rolls"] - round(36 * ROLL_CHANCES @ hits))
    assert min(excess) == 0 and np.mean(np.equal(excess, 0)) > 0.97


def test_each_side_is_described_alike(boards):
    mine = [i for i, label in enumerate(HANDMADE.labels) if label.startswith("mover.")]
    his = [HANDMADE.labels.index(HANDMADE.labels[i].replace("mover", "other")) for i in mine]
    assert np.array_equal(encode(boards)[:, mine], encode(turned(boards))[:, his])


def test_no_feature_passes_its_limit(boards):
    stacks = [make_board({p: 15}, {q: 15}) for p in range(1, 26) for q in (1, 25) if p + q != 25]
    assert (encode(np.concatenate([boards, stacks])) <= HANDMADE.limits).all()


def test_the_set_never_changes_under_its_name(boards):
    assert hashlib.sha256(encode(boards).tobytes()).hexdigest()[:16] == "e19dbebff82a3083"
