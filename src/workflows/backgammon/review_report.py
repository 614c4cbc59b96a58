"""A match's judgements as totals, tables, a chart and pictures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

from ...engines.backgammon.formats.svg_board import board_svg
from ...engines.backgammon.formats.xgid import xgid
from ...engines.backgammon.game import BACKGAMMON, ROLL
from ...engines.backgammon.matches.played import PlayedGame, PlayedMatch
from ...runs.result import Chart, Metric, Picture, Result, Section, Series, Table
from .review_decisions import Judgement

SCORER = "review/1"
ERROR, BLUNDER = 0.02, 0.08
"""The losses from which a move is listed as an error, and called a blunder."""
_PR_SCALE = 500
_MOST_PICTURES, _MOST_PRINTED = 200, 10


@dataclass(frozen=True)
class Totals:
    """One player's, in normalised equity."""

    pr: float | None
    checker_error: float
    cube_error: float
    luck: float
    unforced_moves: int
    decisions: int
    errors: int  # blunders included
    blunders: int

    @classmethod
    def of(cls, judgements: Sequence[Judgement], seat: int) -> Self:
        own = [one for one in judgements if one.seat == seat]
        moves = [one for one in own if one.kind == "checker"]
        decisions = sum(one.is_decision for one in own)
        return cls(
            pr=_PR_SCALE * sum(one.error for one in own) / decisions if decisions else None,
            checker_error=float(sum(one.error for one in moves)),
            cube_error=float(sum(one.error for one in own if one.kind == "cube")),
            luck=float(sum(one.luck for one in own)),
            unforced_moves=sum(one.unforced for one in moves),
            decisions=decisions,
            errors=sum(one.error >= ERROR for one in own),
            blunders=sum(one.error >= BLUNDER for one in own),
        )


def review_result(match: PlayedMatch, judgements: Sequence[Judgement], judge: str) -> Result:
    """`judge` is the engine's name, for the title."""
    totals = [Totals.of(judgements, seat) for seat in (0, 1)]
    metrics: dict[str, Metric] = {}
    for number, player in enumerate(totals, 1):
        metrics |= {
            f"pr_{number}": Metric(player.pr, n=player.decisions),
            f"checker_error_{number}": Metric(player.checker_error, n=player.unforced_moves),
            f"cube_error_{number}": Metric(player.cube_error),
            f"luck_{number}": Metric(player.luck),
        }
    errors = [one for one in judgements if one.error >= ERROR]
    kind = f"match to {match.length}" if match.length else "money session"
    return Result(
        f"{match.names[0]} against {match.names[1]}, {kind}, judged by {judge}",
        metrics | {"games": Metric(len(match.games))},
        notes=[
            f"Player 1 is {match.names[0]}. Errors and luck are totals of normalised equity, "
            f"and PR is {_PR_SCALE} times the error a decision: lower is better."
        ],
        warnings=list(match.warnings),
        scorer=SCORER,
        printed_metrics=[],
        details={
            "names": list(match.names),
            "totals": [asdict(player) for player in totals],
            "errors": [asdict(one) for one in errors],
        },
        sections=[
            _players(match, totals),
            *_chart(match, judgements),
            Table(
                "Games", ("game", "score before", "result"), [_game(match, g) for g in match.games]
            ),
            *_error_sections(match, errors),
        ],
    )


def _players(match: PlayedMatch, totals: Sequence[Totals]) -> Table:
    header = (
        "player",
        "PR",
        "checker error",
        "cube error",
        "luck",
        "decisions",
        "errors",
        "blunders",
    )
    rows = [
        (
            name,
            None if player.pr is None else f"{player.pr:.2f}",
            f"{player.checker_error:.3f}",
            f"{player.cube_error:.3f}",
            f"{player.luck:+.3f}",
            player.decisions,
            player.errors,
            player.blunders,
        )
        for name, player in zip(match.names, totals, strict=True)
    ]
    return Table("Players", header, rows, printed=True)


def _game(match: PlayedMatch, game: PlayedGame) -> tuple[str, str, str]:
    stakes = game.turns[0].position.stakes if game.turns else None
    score = "{}-{}".format(*stakes.score) if stakes else ""
    if stakes and stakes.crawford:
        score += ", Crawford"
    if game.winner is None:
        return str(game.number), score, "unfinished"
    return str(game.number), score, f"{match.names[game.winner]} wins {game.points}"


def _chart(match: PlayedMatch, judgements: Sequence[Judgement]) -> list[Section]:
    chances = [100 * one.winning_chance for one in judgements if one.winning_chance is not None]
    if len(chances) < 2:
        return []
    title = f"{match.names[0]}'s chance of winning the {'match' if match.length else 'game'}"
    series = Series("player 1", list(range(1, len(chances) + 1)), chances)
    return [Chart(title, "roll", "%", [series], [0, 50, 100])]


def _error_sections(match: PlayedMatch, errors: Sequence[Judgement]) -> list[Section]:
    if not errors:
        return []
    worst = sorted(errors, key=lambda one: -one.error)
    rows = [
        (
            match.names[one.seat],
            one.game,
            one.row,
            _played(one),
            _word(one.best),
            f"{one.error:.3f}",
        )
        for one in worst
    ]
    header = ("player", "game", "row", "played", "better", "loss")
    sections: list[Section] = [Table("Worst errors", header, rows[:_MOST_PRINTED], printed=True)]
    if len(rows) > _MOST_PRINTED:
        sections.append(Table("Other errors", header, rows[_MOST_PRINTED:]))
    least = worst[:_MOST_PICTURES][-1].error
    return sections + [_picture(match, one) for one in errors if one.error >= least]


def _word(move: str | None) -> str:
    return "no double" if move == ROLL else move or ""


def _played(judgement: Judgement) -> str:
    dice = BACKGAMMON.parse(judgement.position).dice
    return f"{dice[0]}{dice[1]}: {judgement.played}" if dice else _word(judgement.played)


def _picture(match: PlayedMatch, judgement: Judgement) -> Picture:
    position = BACKGAMMON.parse(judgement.position)
    assert judgement.best and judgement.played
    size = "a blunder" if judgement.error >= BLUNDER else "an error"
    title = (
        f"Game {judgement.game}, row {judgement.row}: {match.names[judgement.seat]} played "
        f"{_played(judgement)}, {size} of {judgement.error:.3f}"
    )
    colours = " (green; the move played is red)" if position.dice else ""
    equities = "; ".join(f"{_word(move)} {value:+.3f}" for move, value in judgement.choices.items())
    caption = f"Better: {_word(judgement.best)}{colours}. Equities: {equities}."
    svg = board_svg(position, [judgement.best, judgement.played], names=match.names)
    return Picture(title, svg, caption, xgid(position))
