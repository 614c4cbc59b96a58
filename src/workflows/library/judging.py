"""The engine's work for the library, on any number of workers. Each piece is kept as it comes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from ...arenas.moves.grader import Judge, phase_by_length
from ...arenas.moves.judgement import Judgement
from ...errors import UserError
from ...runs.executor import Executor
from ...runs.seeds import derive
from .records import Match, Review, Turn
from .store import Library

_STRETCH = 20
"""The turns in a unit of work. Neighbours share much of their search."""
_RECHECKED_FIELDS = ("choices", "loss", "loss_ci95", "grade", "cube", "depth", "nodes")


class Progress(NamedTuple):
    """`done` of `total` matches or errors. A match ends with its review's `key`, or a `problem`."""

    done: float
    total: int
    name: str = ""
    key: str | None = None
    problem: str | None = None
    known: bool = False  # the library had it already


class _Stretch(NamedTuple):
    key: str
    start: int
    turns: Sequence[Turn]
    begins_game: bool


def judge_matches(
    library: Library, matches: dict[str, Match], judge: Judge, executor: Executor
) -> Iterator[tuple[str, float, Review | UserError | None]]:
    """Yields a match's key, the share of it that is done, and at last its review or its fault."""
    kept = {key: library.stretches(key) for key in matches}
    due = [
        stretch
        for key, match in matches.items()
        for stretch in _stretches(key, match.turns)
        if stretch.start not in kept[key]
    ]
    with closing(executor.map(partial(_start_worker, judge, due), range(len(due)))) as results:
        for key, match in matches.items():
            fault = None
            for stretch in (one for one in due if one.key == key):
                if isinstance(judged := next(results), UserError):
                    fault = fault or judged
                    continue
                library.add_stretch(key, stretch.start, judged)
                kept[key][stretch.start] = judged
                yield key, sum(map(len, kept[key].values())) / len(match.turns), None
            yield key, 1, fault or _review(key, match, kept[key], judge)


def _stretches(key: str, turns: Sequence[Turn]) -> list[_Stretch]:
    firsts = [n for n, turn in enumerate(turns) if not n or turn.game != turns[n - 1].game]
    return [
        _Stretch(key, start, turns[start : min(start + _STRETCH, end)], start == first)
        for first, end in zip(firsts, [*firsts[1:], len(turns)], strict=True)
        for start in range(first, end, _STRETCH)
    ]


def _start_worker(
    judge: Judge, stretches: Sequence[_Stretch]
) -> Callable[[range], list[list[Judgement] | UserError]]:
    grader = judge.start()

    def judged(stretch: _Stretch) -> list[Judgement] | UserError:
        grader.player.new_game(derive(0, stretch.key, stretch.start))
        found = []
        for index, turn in enumerate(stretch.turns):
            try:
                one = grader.judge(turn.position, turn.move, stretch.begins_game and not index)
            except UserError as error:
                return UserError(f"move {stretch.start + index + 1}: {error}")
            found.append(one.model_copy(update={"game": turn.game, "row": turn.row}))
        return found

    return lambda indices: [judged(stretches[index]) for index in indices]


def _review(key: str, match: Match, judged: dict[int, list[Judgement]], judge: Judge) -> Review:
    judgements = [one for start in sorted(judged) for one in judged[start]]
    lengths, seen = Counter(one.game for one in judgements), Counter[int]()
    for one in judgements:
        one.phase = one.phase or phase_by_length(seen[one.game], lengths[one.game])
        seen[one.game] += 1
        one.row = one.row or seen[one.game]
    fields = match.model_dump(exclude={"turns"})
    return Review(**fields, key=key, judge=judge.name, judgements=judgements).summed_up()


def recheck(
    library: Library,
    key: str,
    judge: Judge,
    executor: Executor | None = None,
    names: Collection[str] | None = None,
) -> Iterator[Progress]:
    """Judge a review's errors again, or only those of a player. Its totals follow."""
    review = library.review(key)
    seats = review.seats_of(names)
    due = [
        one
        for one in review.judgements
        if (one.is_error or one.rechecked) and one.rechecked != judge.name and one.seat in seats
    ]
    turns = [Turn(position=one.position, move=one.move) for one in due]
    units = [_Stretch(key, 0, [turn], begins_game=False) for turn in turns]
    setup = partial(_start_worker, judge, units)
    yield Progress(0, len(due), review.source)
    with closing((executor or Executor(1)).map(setup, range(len(due)))) as results:
        for done, (old, new) in enumerate(zip(due, results, strict=True), 1):
            if isinstance(new, UserError):
                raise new
            for field in _RECHECKED_FIELDS:
                setattr(old, field, getattr(new[0], field))
            old.rechecked = review.rechecked = judge.name
            library.update(review.summed_up())
            yield Progress(done, len(due), review.source)
    yield Progress(len(due), len(due), review.source, key)
