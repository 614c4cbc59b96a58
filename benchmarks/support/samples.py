"""Simulated results for each arena, with known true values, and the figures that it gives them."""

from collections.abc import Callable
from functools import cache, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from plyground.arenas.backgammon.money import RARE_ADJUSTED_SWING, RARE_SWING
from plyground.arenas.stats.intervals import diluted, mean, rate, ratio
from plyground.arenas.stats.pentanomial import Scale, elo_metrics, nelo_of, score_of
from plyground.arenas.stats.ratings import joint_ratings
from plyground.runs.result import Metric


class Case(NamedTuple):
    label: str
    truths: dict[str, float]  # by metric
    play: Callable[[np.random.Generator, int], dict[str, Metric]]  # a run of so many units


class Style(NamedTuple):
    """A kind of game."""

    draws: float  # between equal engines
    alike: float  # the chance that a pair's second game repeats the result of its first

    def pair_shares(self, elo):
        score = score_of(elo)
        draw = 2 * self.draws * min(score, 1 - score)
        game = np.array([1 - score - draw / 2, draw, score - draw / 2])
        repeated = np.array([game[0], 0, game[1], 0, game[2]])
        return (1 - self.alike) * np.convolve(game, game) + self.alike * repeated

    def elo_at(self, nelo):
        return brentq(lambda elo: nelo_of(self.pair_shares(elo)) - nelo, -400, 400)


STYLES = {
    "no draws": Style(0, 0),
    "no draws, both games alike": Style(0, 1),
    "60% draws, half the pairs alike": Style(0.6, 0.5),
    "90% draws": Style(0.9, 0),
}
cached_elo_metrics = cache(elo_metrics)


def match(style, elo):
    shares = STYLES[style].pair_shares(elo)
    return Case(
        f"{style}, {elo} Elo",
        {"elo": elo, "score": score_of(elo), "nelo": nelo_of(shares)},
        lambda rng, pairs: cached_elo_metrics(tuple(rng.multinomial(pairs, shares).tolist())),
    )


def seats(sides, elo):
    """The scale and the chances of a deal's results.

    A tenth of the candidate's wins are shared with one other. In a third of the deals one seat wins
    whoever has it, so there the candidate has just its share.
    """
    chance = (score_of(elo, sides) - 1 / sides / 3) * 1.5 / 0.95
    shares = reduce(np.convolve, [[1 - chance, 0.1 * chance, 0.9 * chance]] * sides) * 2 / 3
    shares[2] += 1 / 3
    return Scale(tuple(np.linspace(0, 1, len(shares)).tolist()), sides), shares


def tournament(style, elos):
    """A round robin whose pairings share the luck of half of the rounds."""
    pairings = [(b, a) for a, b in combinations(range(len(elos)), 2)]
    steps = np.cumsum([STYLES[style].pair_shares(elos[a] - elos[b]) for a, b in pairings], axis=1)

    def play(rng, rounds):
        luck = rng.random((rounds, len(pairings)))
        luck = np.where(rng.random((rounds, 1)) < 0.5, luck[:, :1], luck)
        scores = (luck[:, :, None] > steps[:, :-1]).sum(axis=2) / 4
        return {"elo/NAME": joint_ratings(pairings, scores)[-1]}

    return Case(f"{style}, {len(elos)} entrants, {elos[-1]:+} Elo", {"elo/NAME": elos[-1]}, play)


def money(elo, cube):
    """A quarter of the games are gammons, and with a cube one in fifty reaches 8 or more."""
    points, point_chances = np.array([1, 2, 3]), [0.73, 0.26, 0.01]
    cubes, cube_chances = np.array([1, 2, 4, 8, 16]), [0.4, 0.48, 0.1, 0.017, 0.003]
    if not cube:
        cubes, cube_chances = np.array([1]), [1]

    def play(rng, pairs):
        sizes = rng.choice(points, (pairs, 2), p=point_chances)
        sizes *= rng.choice(cubes, (pairs, 2), p=cube_chances)
        games = np.where(rng.random((pairs, 2)) < score_of(elo), sizes, -sizes)
        return {"ppg": mean(games.mean(axis=1), outlier=RARE_SWING if cube else 0)}

    truth = (2 * score_of(elo) - 1) * (points @ point_chances) * (cubes @ cube_chances)
    return Case(f"{'with a cube' if cube else 'cubeless'}, {elo:+} Elo", {"ppg": truth}, play)


def _cubeless_leads(rng, pairs, weakness):
    """Without luck, a pair gives the opponent's errors, `weakness` times one's own, less those."""
    own, theirs = rng.lognormal(-2.5, 0.8, (2, pairs))
    return weakness * theirs - own + rng.normal(0, 0.05, pairs)


def luck_adjusted(weakness):
    def play(rng, pairs):
        return {"ppg_luck_adjusted": mean(_cubeless_leads(rng, pairs, weakness))}

    truth = (weakness - 1) * np.exp(-2.5 + 0.8**2 / 2)
    return Case(f"opponent errs {weakness}× as much", {"ppg_luck_adjusted": truth}, play)


_CUBES, _CUBE_CHANCES = 2 ** np.arange(6), [0.21, 0.6, 0.16, 0.024, 0.005, 0.001]
_MEAN_ERROR = np.exp(-3 + 0.8**2 / 2)


def _adjusted_games(rng, shape, weakness):
    """Results on a cube of 1: the two sides' errors, and the luck that the judge has missed."""
    own, theirs = rng.lognormal(-3, 0.8, (2, *shape))
    return weakness * theirs - own + 0.09 * rng.standard_t(5, shape)


def _cubeful_leads(rng, pairs, weakness):
    """The cube multiplies a game's result, and half of the pairs have one cube in both games."""
    cubes = rng.choice(_CUBES, (pairs, 2), p=_CUBE_CHANCES)
    cubes = np.where(rng.random((pairs, 1)) < 0.5, cubes[:, :1], cubes)
    return (cubes * _adjusted_games(rng, (pairs, 2), weakness)).mean(axis=1)


def cubeful_luck_adjusted(weakness):
    def play(rng, pairs):
        leads = _cubeful_leads(rng, pairs, weakness)
        return {"ppg_luck_adjusted": mean(leads, outlier=RARE_ADJUSTED_SWING)}

    truth = (weakness - 1) * _MEAN_ERROR * (_CUBES @ _CUBE_CHANCES)
    return Case(f"opponent errs {weakness}× as much", {"ppg_luck_adjusted": truth}, play)


_STAKES = np.minimum(0.07 * _CUBES, 0.5)


def _match_leads(rng, pairs, weakness):
    """A match has one to eight games. A point is 7% of it, and a game at most decides it."""
    shape = (pairs, 2, 8)
    is_played = np.arange(8) < rng.integers(1, 9, (pairs, 2, 1))
    games = rng.choice(_STAKES, shape, p=_CUBE_CHANCES) * _adjusted_games(rng, shape, weakness)
    return (games * is_played).sum(axis=2).mean(axis=1)


def match_luck_adjusted(weakness):
    name = "match_win_rate_luck_adjusted"

    def play(rng, pairs):
        return {name: mean(0.5 + _match_leads(rng, pairs, weakness))}

    truth = 0.5 + 4.5 * (weakness - 1) * _MEAN_ERROR * (_STAKES @ _CUBE_CHANCES)
    return Case(f"opponent errs {weakness}× as much", {name: truth}, play)


def _errors(rng, decisions, share):
    """Each game's count and sum of errors of mean size 1. Some games have far more than others."""
    difficulty = rng.gamma(4, 1 / 4, len(decisions))
    count = rng.binomial(decisions, np.minimum(1, share * difficulty))
    return count, rng.gamma(0.8 * count, 1 / 0.8)


def moves(share):
    """Five decisions a game, of which `share` are wrong."""

    def play(rng, games):
        decisions = 1 + rng.poisson(4, games)
        (count, ours), (_, theirs) = (_errors(rng, decisions, share) for _ in range(2))
        return {
            "pr": ratio(ours, decisions),
            "pr_advantage": ratio(theirs - ours, decisions),
            "mistake_rate": rate(count, decisions),
        }

    truths = {"pr": share, "pr_advantage": 0, "mistake_rate": share}
    return Case(f"{share:.0%} of decisions wrong", truths, play)


def doubles():
    """With the rates and sizes of a real run. In a fifth of the disagreements greed does better."""

    def play(rng, games):
        turns = rng.poisson(3.8, games)
        disagreed = rng.binomial(turns, 0.135)
        lucky = rng.binomial(disagreed, 0.2)
        conceded = rng.gamma(0.7 * (disagreed - lucky), 0.1) - rng.gamma(0.7 * lucky, 0.035)
        return {
            "concession_per_game": mean(conceded),
            "concession_per_two_step_turn": ratio(conceded, turns),
            "disagreement_rate": rate(disagreed, turns),
        }

    per_turn = 0.135 * 0.7 * (0.8 * 0.1 - 0.2 * 0.035)
    truths = {"concession_per_game": 3.8 * per_turn, "concession_per_two_step_turn": per_turn}
    return Case("13.5% of turns disagree", truths | {"disagreement_rate": 0.135}, play)


SWINGS = {
    "even swings": {0: 0.2} | dict.fromkeys((-12, -10, -6, -5, -1, 1, 5, 6, 10, 12), 0.08),
    "small gains, rare disasters": {-12: 0.08, 1: 0.47, 2: 0.3, 5: 0.15},
}


def bidding(swings, divergent_share):
    imps, chances = np.array([*SWINGS[swings]]), [*SWINGS[swings].values()]

    def play(rng, boards):
        divergent = rng.binomial(boards, divergent_share)
        effect = mean(rng.choice(imps, divergent, p=chances), outlier=12)
        share = rate([1, 0], [1, 1], repeats=[divergent, boards - divergent])
        return {"imps_plain": diluted(effect, share), "imps_plain_per_divergent": effect}

    each = round(imps @ chances, 9)
    truths = {"imps_plain": each * divergent_share, "imps_plain_per_divergent": each}
    return Case(f"{swings}, {divergent_share:.0%} diverge", truths, play)


def leads(rng, units):
    """By arena and label: units for an SPRT on a mean, and the rare swing that it allows for."""
    found = {
        ("money", "cubeless"): (_cubeless_leads(rng, units, 1), 0),
        ("money", "with a cube"): (_cubeful_leads(rng, units, 1), RARE_ADJUSTED_SWING),
        ("match", "up to eight games"): (_match_leads(rng, units, 1), 0),
    }
    for label, chances in SWINGS.items():
        for share in (0.1, 1):
            imps = rng.choice([*chances], units, p=[*chances.values()])
            found["bidding", f"{label}, {share:.0%} diverge"] = (
                imps * (rng.random(units) < share),
                12,
            )
    return found
