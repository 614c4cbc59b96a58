import numpy as np
import pytest

from plyground.engines.selfplay import Labeller, lambda_returns, record_games


class Countdown(Labeller):
    """A game lasts as many turns as its seed says."""

    max_turns = 5

    def __init__(self, seeds):
        self.seeds, self.rngs = seeds, [np.random.default_rng(seed) for seed in seeds]
        self.games = [{"turns": [], "searched": [], "random": []} for _ in seeds]

    def search(self, games, turn):
        for game in games:
            self.games[game]["searched"].append(turn)

    def play(self, games, turn, at_random):
        for game, is_random in zip(games, at_random, strict=True):
            self.games[game]["turns"].append(turn)
            self.games[game]["random"].append(is_random)
        return [turn + 1 < self.seeds[game] for game in games]

    def rows(self):
        return self.games


@pytest.mark.parametrize("at_once", [None, 1, 3])
def test_each_game_is_played_to_its_end_or_cut_off(at_once):
    rows = record_games(Countdown, [3, 1, 9, 2], at_once=at_once)
    assert [game["turns"] for game in rows] == [[*range(n)] for n in (3, 1, 5, 2)]


def test_an_opening_is_random_and_unsearched_and_later_moves_explore():
    games = record_games(Countdown, range(5, 505), opening_moves=2, random_moves=0.25)
    openings = [game["searched"][0] for game in games]
    assert set(openings) == {0, 1, 2}
    assert all(all(game["random"][:n]) for game, n in zip(games, openings, strict=True))
    assert np.mean([game["random"][2:] for game in games]) == pytest.approx(0.25, abs=0.04)
    assert games[7] == record_games(Countdown, [12], opening_moves=2, random_moves=0.25)[0]


def test_a_lambda_return_is_the_weighted_mean_of_the_later_values():
    values, end, decay = np.random.default_rng(0).normal(size=6), 2.0, 0.7
    weights = (1 - decay) * decay ** np.arange(6)
    expected = weights @ values + decay**6 * end
    assert lambda_returns(values, [decay] * 6, end)[0] == pytest.approx(expected)


def test_the_cost_of_a_move_that_explored_is_not_passed_back():
    assert lambda_returns(best=[5, -3], played=[-3, -3], decays=[1, 1], end=-3) == [5, -3, -3]
