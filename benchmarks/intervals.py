"""How often each arena's 95% intervals cover the truth, and how often equal engines get a verdict.

Usage: python benchmarks/intervals.py [multiple of the usual runs] [table …]
"""

import sys
from functools import cache

import numpy as np
from scipy.optimize import brentq
from support import samples

from plyground.arenas.elo import SCORER, EloScorer
from plyground.arenas.match.loop import Match
from plyground.arenas.match.records import GameRecord, Pair
from plyground.arenas.stats.intervals import verdict
from plyground.arenas.stats.pentanomial import NELO_PER_T, SCORES, nelo_of
from plyground.arenas.stats.sprt import RunningMean, Sprt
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


def repeats(rng, runs):
    """Equal engines without randomness: an opening's pair always ends the same way."""
    shares, rows = samples.STYLES["no draws"].pair_shares(0), []
    pair = cache(
        lambda n, ending: Pair(0, [GameRecord(SCORES[ending], 0, [], {})] * 2, digest=str(n))
    )
    for openings in (30, 244, 2000):
        results, false_if_all_count = [], []
        for _ in range(runs):
            endings, drawn = rng.choice(5, openings, p=shares), rng.integers(openings, size=2000)
            match = Match(EloScorer)
            for opening, ending in zip(drawn.tolist(), endings[drawn].tolist(), strict=True):
                match.add(pair(opening, ending))
                if match.has_ended:
                    break
            results.append(match.result("", SCORER))
            counts = tuple(np.bincount(endings[drawn], minlength=5).tolist())
            false_if_all_count.append(verdict(samples.cached_elo_metrics(counts)["elo"]) != "wash")
        figures = (
            np.mean([result.metrics["elo"].n for result in results]),
            covered([result.metrics for result in results], {"elo": 0})["elo"],
            100 * np.mean([result.verdict != "wash" for result in results]),
            100 * np.mean(false_if_all_count),
        )
        rows.append((f"{openings:,}", *(f"{figure:.1f}" for figure in figures)))
    header = ("openings", "mean n", "elo covered", "win or loss", "if every pair counted")
    print_table(header, rows)


def sprt_of_means(rng, runs):
    rows = []
    for (arena, label), (leads, outlier) in samples.leads(rng, 200_000).items():
        level, stronger = (_with_nelo(leads, nelo) for nelo in (0, 50))
        tests = Sprt(0, 50), Sprt(0, stronger.mean(), bounds="points")
        figures = []
        for test in tests:
            for values, wrong in ((level, "accept_h1"), (stronger, "accept_h0")):
                ends = [_mean_until_decided(rng, values, outlier, test) for _ in range(runs)]
                figures.append(100 * np.mean([found == wrong for found, _ in ends]))
        rows.append(
            (arena, label, *(f"{x:.1f}" for x in (*figures, np.mean([n for _, n in ends]))))
        )
    errors = [f"{bounds}: false {h}" for bounds in ("normalized", "points") for h in ("h1", "h0")]
    print_table(("arena", "simulated", *errors, "mean units"), rows)


def seats(rng, runs):
    """`arena=elo` with two partnerships, or with more sides. The SPRT is of 0 against 100 Elo."""
    test, rows = Sprt(0, 100, bounds="logistic"), []
    decide = cache(lambda counts: test.verdict(test.llr(counts)))
    cases = (2, "2 pairs", rng.spawn(1)[0]), (3, "3", rng), (4, "4", rng)
    for sides, label, rng in cases:
        for elo, wrong in ((0, "accept_h1"), (100, "accept_h0")):
            scale, shares = samples.seats(sides, elo)
            found = []
            for n in LENGTHS:
                counts = map(tuple, rng.multinomial(n, shares, runs).tolist())
                results = [samples.cached_elo_metrics(each, scale=scale) for each in counts]
                found.append(covered(results, {"elo": elo})["elo"])
            if sides == 2:
                ends = [decide(_until_decided(rng, shares, decide)) for _ in range(runs)]
            else:
                leads = rng.choice(scale.scores, 200_000, p=shares) - 1 / sides
                ends = [
                    _mean_until_decided(rng, leads, 1 / sides, test, sides)[0] for _ in range(runs)
                ]
            found.append(100 * np.mean([end == wrong for end in ends]))
            rows.append((label, elo, *(f"{figure:.1f}" for figure in found)))
    print_table(("sides", "Elo", *(f"covered, {n} units" for n in LENGTHS), "SPRT errs"), rows)


def _with_nelo(leads, nelo):
    """The leads that are not 0 are all moved by one amount."""

    def excess(shift):
        moved = leads + shift * (leads != 0)
        return NELO_PER_T * moved.mean() / moved.std() - nelo

    return leads + brentq(excess, -20, 20) * (leads != 0)


def _mean_until_decided(rng, values, outlier, test, sides=2):
    lead = RunningMean(outlier)
    while True:
        for value in rng.choice(values, 200).tolist():
            lead.add(value)
            if (found := test.verdict(test.llr_of_mean(lead, sides))) != "inconclusive":
                return found, lead.n


TABLES = {
    sprt: ("An SPRT of 0 against 100 nElo and its closing intervals", 1000),
    sprt_of_means: ("Errors of an SPRT of 0 against 50 nElo on a mean", 2000),
    repeats: ("Equal engines that play 2,000 pairs from a few openings", 2000),
    seats: ("Elo with more than two seats", 2000),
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
