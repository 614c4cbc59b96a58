"""Reviews as totals, tables, charts and pictures: of one match, of a player, or of all players."""

from collections import Counter
from collections.abc import Sequence

from ...arenas.backgammon.grader import BackgammonGrader
from ...arenas.moves.judgement import Judgement, Totals
from ...arenas.stats.intervals import FEW_UNITS
from ...engines.backgammon.formats.svg_board import board_svg
from ...engines.backgammon.game import BACKGAMMON
from ...runs.result import Chart, Metric, Picture, Result, Section, Series, Table
from ..library import Problem, Review, Study, Summary
from ..library.importing import GRADING
from ..library.players import SPLIT_NAMES, study_of
from ..library.records import plain_name

_MOST_PICTURES, _MOST_PRINTED, _MOST_LISTED, _MOST_PLAYERS = 200, 10, 1000, 30
_TOTALS = ("PR", "checker error", "cube error", "luck", "decisions", "errors", "blunders")
_UNITS = (
    "Errors and luck are totals of normalised equity, and PR is "
    f"{BackgammonGrader.pr_scale} times the error a decision: lower is better."
)


def match_result(review: Review, errors: Sequence[Problem]) -> Result:
    metrics: dict[str, Metric] = {}
    for number, totals in enumerate(review.totals, 1):
        own = _metrics(Metric(totals.pr, n=totals.decisions), totals)
        metrics |= {f"{name}_{number}": metric for name, metric in own.items()}
    games, names = _games(review), review.names
    rows = [(name, *_cells(totals)) for name, totals in zip(names, review.totals, strict=True)]
    return Result(
        f"{names[0]} against {names[1]}, {review.rules.lower()}, {_judged_by([review])}",
        metrics | {"games": Metric(len(games.rows))},
        notes=[f"Player 1 is {names[0]}. {_UNITS}"],
        warnings=list(review.warnings),
        scorer=GRADING,
        printed_metrics=[],
        details=review.model_dump(include={"names", "totals"}) | _error_details(errors),
        sections=[
            Table("Players", ("player", *_TOTALS), rows, printed=True),
            *_chances_chart(review),
            games,
            *_error_sections(errors, one_match=True),
        ],
    )


def player_result(
    summaries: Sequence[Summary], names: Sequence[str], errors: Sequence[Problem]
) -> Result:
    study = study_of(summaries, names)
    warnings = _warnings(study.summaries)
    if others := [one.source for one in summaries if not one.seats_of(names)]:
        listed = ", ".join(others[:3]) + (", …" if len(others) > 3 else "")
        warnings.append(f"matches without this player do not count ({len(others):,}): {listed}")
    if 1 < study.matches < FEW_UNITS:
        warnings.append(f"with fewer than {FEW_UNITS} matches the intervals are only rough")
    rows = [
        (str(one.date or ""), one.source, one.names[1 - seat], one.rules, *_cells(one.totals[seat]))
        for one in sorted(study.summaries, key=lambda one: str(one.date or ""), reverse=True)
        for seat in one.seats_of(names)
    ]
    return Result(
        f"{names[0]}'s matches, {_judged_by(study.summaries)}",
        _metrics(study.rate, study.totals) | {"matches": Metric(study.matches)},
        notes=[*filter(None, [study.advice]), _UNITS],
        warnings=warnings,
        scorer=GRADING,
        details={"totals": study.totals.model_dump()} | _error_details(errors),
        sections=[
            *_split_tables(study),
            *_course(study),
            Table("Matches", ("date", "file", "opponent", "rules", *_TOTALS), rows),
            *_error_sections(errors, one_match=False),
        ],
    )


def players_result(summaries: Sequence[Summary], errors: Sequence[Problem]) -> Result:
    spelt = {plain_name(name): name for one in summaries for name in one.names}
    counts = Counter(plain_name(name) for one in summaries for name in one.names)
    rows = []
    for name, _ in counts.most_common(_MOST_PLAYERS):
        study = study_of(summaries, [name])
        pr, *others = _cells(study.totals)
        rows.append((spelt[name], study.matches, pr, _interval(study.rate.ci95, 2), *others))
    header = ("player", "matches", "PR", "95% interval", *_TOTALS[1:])
    return Result(
        f"{len(summaries):,} matches, {_judged_by(summaries)}",
        {"matches": Metric(len(summaries))},
        notes=[f"For one player's figures in full, add player=NAME. {_UNITS}"],
        warnings=_warnings(summaries),
        scorer=GRADING,
        details=_error_details(errors),
        sections=[
            Table("The players with most matches", header, rows, printed=True),
            *_error_sections(errors, one_match=False),
        ],
    )


def _judged_by(summaries: Sequence[Summary]) -> str:
    seconds = sorted({one.rechecked for one in summaries} - {""})
    rechecked = f", with errors rechecked by {' or '.join(seconds)}" if seconds else ""
    return f"judged by {summaries[0].judge}{rechecked}"


def _warnings(summaries: Sequence[Summary]) -> list[str]:
    return [f"{one.source}: {warning}" for one in summaries for warning in one.warnings]


def _metrics(pr: Metric, totals: Totals) -> dict[str, Metric]:
    return {
        "pr": pr,
        "checker_error": Metric(totals.checker_error, n=totals.unforced_moves),
        "cube_error": Metric(totals.cube_error),
        "luck": Metric(totals.luck),
    }


def _cells(totals: Totals) -> tuple[str | int | None, ...]:
    return (
        None if totals.pr is None else f"{totals.pr:.2f}",
        f"{totals.checker_error:.3f}",
        f"{totals.cube_error:.3f}",
        f"{totals.luck:+.3f}",
        totals.decisions,
        totals.doubtful + totals.mistakes + totals.blunders,
        totals.blunders,
    )


def _interval(ci95: tuple[float, float] | None, digits: int) -> str:
    return f"{ci95[0]:.{digits}f} to {ci95[1]:.{digits}f}" if ci95 else ""


def _split_tables(study: Study) -> list[Table]:
    return [
        Table(
            f"By {SPLIT_NAMES[field]}",
            (SPLIT_NAMES[field], "decisions", "loss", "share", "PR", "95% interval"),
            [
                (name, decisions, f"{loss:.3f}", f"{share:.0%}", pr.value, _interval(pr.ci95, 2))
                for name, decisions, loss, pr, share in shares
            ],
            printed=True,
        )
        for field, shares in study.splits.items()
    ]


def _course(study: Study) -> list[Section]:
    course = [(date, pr.value, pr) for date, pr in study.course if pr.value is not None]
    if len(course) < 2:
        return []
    first = course[0][0]
    series = Series("PR", [(date - first).days for date, *_ in course], [v for _, v, _ in course])
    rows = [(str(date), pr.n, value, _interval(pr.ci95, 2)) for date, value, pr in course]
    return [
        Chart("PR by date", f"days since {first}", "PR", [series]),
        Table("By date", ("from", "matches", "PR", "95% interval"), rows),
    ]


def _games(review: Review) -> Table:
    rows = []
    for number, first in sorted({one.game: one for one in reversed(review.judgements)}.items()):
        stakes, result = BACKGAMMON.parse(first.position).stakes, review.results.get(number)
        score = "{}-{}".format(*stakes.score) + ", Crawford" * stakes.crawford if stakes else ""
        words = f"{review.names[result.winner]} wins {result.points}" if result else "unfinished"
        rows.append((str(number), score, words))
    return Table("Games", ("game", "score before", "result"), rows)


def _chances_chart(review: Review) -> list[Section]:
    chances = [100 * one.chance for one in review.judgements if one.chance is not None]
    if len(chances) < 2:
        return []
    stake = "match" if review.rules.startswith("Match") else "game"
    series = Series("player 1", list(range(1, len(chances) + 1)), chances)
    title = f"{review.names[0]}'s chance of winning the {stake}"
    return [Chart(title, "roll", "%", [series], [0, 50, 100])]


def _error_details(errors: Sequence[Problem]) -> dict[str, list[dict[str, object]]]:
    listed = errors[:_MOST_LISTED]
    return {"errors": [one.model_dump() | {"file": match.source} for match, one in listed]}


def _error_sections(errors: Sequence[Problem], one_match: bool) -> list[Section]:
    """One match's pictures are in the order of play, and otherwise the worst comes first."""
    header = ["file", "player", "game", "row", "played", "better", "loss", "95% interval"]
    shown = slice(one_match, None if any(one.loss_ci95 for _, one in errors) else -1)
    rows = []
    for match, one in errors[:_MOST_LISTED]:
        where = match.source, match.names[one.seat], one.game, one.row
        loss = f"{one.loss:.3f}", _interval(one.loss_ci95, 3)
        cells: list[str | int] = [*where, _played(one), _words(one.best), *loss]
        rows.append(cells[shown])
    tables = [
        Table("Worst errors", header[shown], rows[:_MOST_PRINTED], printed=True),
        Table("Other errors", header[shown], rows[_MOST_PRINTED:]),
    ]
    drawn = list(errors[:_MOST_PICTURES])
    if one_match:
        drawn.sort(key=lambda problem: (problem.judgement.game, problem.judgement.row))
    return [*(table for table in tables if table.rows), *(_picture(p, one_match) for p in drawn)]


def _words(move: str | None) -> str:
    return BackgammonGrader.in_words(BACKGAMMON, None, move or "")


def _played(one: Judgement) -> str:
    dice = BACKGAMMON.parse(one.position).dice
    return f"{dice[0]}{dice[1]}: {one.move}" if dice else _words(one.move)


def _picture(problem: Problem, one_match: bool) -> Picture:
    match, one = problem
    position, where = (
        BACKGAMMON.parse(one.position),
        "Game" if one_match else f"{match.source}, game",
    )
    size = "a blunder" if one.grade == "blunder" else "an error"
    title = (
        f"{where} {one.game}, row {one.row}: {match.names[one.seat]} played "
        f"{_played(one)}, {size} of {one.loss:.3f}"
    )
    colours = " (green; the move played is red)" if position.dice else ""
    equities = "; ".join(f"{_words(option.move)} {option.value:+.3f}" for option in one.choices)
    caption = f"Better: {_words(one.best)}{colours}. Equities: {equities}."
    svg = board_svg(position, [one.best or "", one.move or ""], names=match.names)
    return Picture(title, svg, caption, BACKGAMMON.text_to_copy(position))
