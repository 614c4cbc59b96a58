"""How often each arena's 95% intervals cover the truth, and how often equal engines get a verdict.

Usage: python benchmarks/intervals.py [multiple of the usual runs] [table …]
"""

import sys
from functools import cache

import numpy as np
from support import samples

from plyground.arenas.stats.intervals import verdict
from plyground.arenas.stats.pentanomial import nelo_of
from plyground.arenas.stats.sprt import Sprt
from plyground.runs.console import print_table

LENGTHS = (30, 100, 300)
VERDICT_LENGTHS = (6, 8, 10, 16, 30, 100, 300)
ELOS = (0, 100, 250, 400)


def covered(results, truths):
    """By metric, the percentage of the printed intervals that hold the truth."""
    found = {}
    for name, truth in truths.items():
        intervals = [result[name].ci95 for result in results if result[name].ci95]
        found[name] = 100 * np.mean([low <= truth <= high for low, high in intervals])
    return found


def coverage(rng, runs):
    groups = {
        ("elo", f"{style}, 0 to +400 Elo"): [samples.match(style, elo) for elo in ELOS]
        for style in samples.STYLES
    }
    groups |= {
        ("tournament", f"{style}, 0 to +400 Elo"): [
            samples.tournament(style, elos) for elos in ((0, 0, 0), (0, -80, 200, 400), (0, 400))
        ]
        for style in ("no draws", "60% draws, half the pairs alike")
    }
    groups["money", "cubeless, 0 to +400 Elo"] = [samples.money(elo, False) for elo in ELOS]
    groups["money", "with a cube, 0 to +400 Elo"] = [samples.money(elo, True) for elo in ELOS]
    groups["money", "errors 1 to 5 times as large"] = [samples.luck_adjusted(w) for w in (1, 2, 5)]
    groups["moves", "4% to 25% of decisions wrong"] = [samples.moves(s) for s in (0.04, 0.1, 0.25)]
    groups["doubles", samples.doubles().label] = [samples.doubles()]
    for swings in samples.SWINGS:
        cases = [samples.bidding(swings, share) for share in (0.1, 0.3, 1)]
        groups["bidding", f"{swings}, 10% to 100% diverge"] = cases
    _print_coverage(groups, rng, runs)


def cube(rng, runs):
    models = {"money": samples.cubeful_luck_adjusted, "match": samples.match_luck_adjusted}
    weaknesses = {"equal engines": (1,), "errors 2 to 5 times as large": (2, 5)}
    groups = {
        (arena, label): [model(weakness) for weakness in cases]
        for arena, model in models.items()
        for label, cases in weaknesses.items()
    }
    _print_coverage(groups, rng, runs)


def _print_coverage(groups, rng, runs):
    """A row has the lowest coverage among its cases."""
    rows = []
    for (arena, label), cases in groups.items():
        by_length = [
            [covered([case.play(rng, n) for _ in range(runs)], case.truths) for case in cases]
            for n in LENGTHS
        ]
        for name in cases[0].truths:
            lowest = (f"{min(case[name] for case in found):.1f}" for found in by_length)
            rows.append((arena, label, name, *lowest))
    print_table(("arena", "simulated", "metric", *(f"{n:,} units" for n in LENGTHS)), rows)


def verdicts(rng, runs):
    cases = [("elo", "elo", samples.match(style, 0)) for style in samples.STYLES]
    cases += [
        ("tournament", "elo/NAME", samples.tournament("no draws", (0, 0, 0))),
        ("money", "ppg_luck_adjusted", samples.luck_adjusted(1)),
        ("moves", "pr_advantage", samples.moves(0.25)),
        ("bidding", "imps_plain_per_divergent", samples.bidding("even swings", 1)),
    ]
    rows = []
    for arena, name, case in cases:
        false = [
            np.mean([verdict(case.play(rng, n)[name]) != "wash" for _ in range(runs)])
            for n in VERDICT_LENGTHS
        ]
        rows.append((arena, case.label, *(f"{100 * share:.1f}" for share in false)))
    print_table(("arena", "simulated", *(f"{n:,}" for n in VERDICT_LENGTHS)), rows)


def sprt(rng, runs):
    test, rows = Sprt(0, 100), []
    decide = cache(lambda counts: test.verdict(test.llr(counts)))
    for label, style in list(samples.STYLES.items())[::3]:
        for nelo in (0, 50, 100, 250):
            elo = style.elo_at(nelo)
            shares = style.pair_shares(elo)
            ends = [_until_decided(rng, shares, decide) for _ in range(runs)]
            results = [samples.cached_elo_metrics(counts, sequential=True) for counts in ends]
            found = covered(results, {"elo": elo, "nelo": nelo_of(shares)})
            accepted = 100 * np.mean([decide(counts) == "accept_h1" for counts in ends])
            figures = (np.mean(np.sum(ends, axis=1)), accepted, *found.values())
            rows.append((label, nelo, *(f"{figure:.1f}" for figure in figures)))
    header = ("simulated", "true nElo", "mean pairs", "accept_h1", "elo covered", "nelo covered")
    print_table(header, rows)


def _until_decided(rng, shares, decide):
    counts = [0] * 5
    while True:
        for result in rng.choice(5, 100, p=shares):
            counts[result] += 1
            if decide(tuple(counts)) != "inconclusive":
                return tuple(counts)


TABLES = {
    sprt: ("An SPRT of 0 against 100 nElo and its closing intervals", 1000),
    coverage: ("Intervals that cover the truth", 2000),
    cube: ("Luck-adjusted intervals with the cube that cover the truth", 2000),
    verdicts: ("Equal engines that get a win or a loss, by the number of units", 4000),
}

if __name__ == "__main__":
    for table, (title, usual_runs) in TABLES.items():
        if table.__name__ in sys.argv[2:] or not sys.argv[2:]:
            runs = round(usual_runs * float(sys.argv[1])) if sys.argv[1:] else usual_runs
            print(f"\n{title}, in percent of {runs:,} runs\n", flush=True)
            table(np.random.default_rng(0), runs)
