import numpy as np
import pytest

from plyground.engines.selfplay import GameBatch, lambda_returns, play_games


class Countdown(GameBatch):
    """A game lasts as many turns as its seed says."""

    max_turns = 5

    def __init__(self, seeds):
        self.seeds, self.turns = seeds, [[] for _ in seeds]

    def move(self, games, turn):
        for game in games:
            self.turns[game].append(turn)
        return [turn + 1 < self.seeds[game] for game in games]

    def rows(self):
        return [{"turns": turns} for turns in self.turns]


@pytest.mark.parametrize("at_once", [None, 1, 3])
def test_each_game_is_played_to_its_end_or_cut_off(at_once):
    rows = play_games(Countdown, [3, 1, 9, 2], at_once)
    assert [game["turns"] for game in rows] == [[*range(n)] for n in (3, 1, 5, 2)]


def test_a_lambda_return_is_the_weighted_mean_of_the_later_values():
    values, end, decay = np.random.default_rng(0).normal(size=6), 2.0, 0.7
    weights = (1 - decay) * decay ** np.arange(6)
    expected = weights @ values + decay**6 * end
    assert lambda_returns(values, [decay] * 6, end)[0] == pytest.approx(expected)


def test_the_cost_of_a_move_that_explored_is_not_passed_back():
    assert lambda_returns(best=[5, -3], played=[-3, -3], decays=[1, 1], end=-3) == [5, -3, -3]
