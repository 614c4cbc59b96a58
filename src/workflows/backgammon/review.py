"""`analyze.py match=…`: errors and luck in one backgammon match, or a player's in many."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeFloat

from ...arenas.backgammon.grader import knows_the_cube
from ...arenas.moves.grader import Judge
from ...engines.backgammon.game import BACKGAMMON
from ...engines.backgammon.phases import Phase
from ...engines.backgammon.rollout import BgRollout
from ...engines.interface import Budget, Engine
from ...errors import SettingError, UserError
from ...runs.console import progress
from ...runs.files import write_atomically
from ...runs.result import Metric, Result
from ...runs.run import Job, Run
from ...runs.versions import fingerprints
from ...settings import checked, loaded
from .. import library as shelf
from ..library import Library, Match, Problem, Progress
from ..library.players import study_of
from .annotated import annotated_sgf
from .files import files_named, read_match, read_match_file
from .report import match_result, player_result, players_result

RECHECK = BgRollout(games=324, truncate=7, candidates=3)


@checked
class MatchReview(Job):
    changeable = ("annotated", "anki", "xgids", "kind", "phase", "least")

    engine: Engine[Any]
    match: Path | tuple[Path, ...]
    """Files, folders, globs and zip files."""
    nodes: int | None = None
    time_ms: float | None = None
    player: str | tuple[str, ...] | None = None
    """A name, or its several spellings."""
    library: Path | None = None
    """Where the reviews are kept; None keeps none."""
    recheck: bool = False
    """Whether `rollout` judges the errors again."""
    rollout: BgRollout = RECHECK
    annotated: Path | None = None
    anki: Path | None = None
    xgids: Path | None = None
    kind: Literal["checker", "double", "take"] | None = None
    """This, `phase` and `least` choose the errors that are listed and exported."""
    phase: Phase | None = None
    least: NonNegativeFloat | None = None

    def __post_init__(self) -> None:
        if self.judge.engine.game.name != BACKGAMMON.name:
            raise UserError(
                "a match review needs a backgammon engine, such as engine=bg_net, "
                f"but {self.engine.name} plays {self.engine.game.name}"
            )
        self.engine.check_ready()

    @cached_property
    def judge(self) -> Judge:
        return Judge(engine=self.engine, budget=Budget(self.nodes, self.time_ms))

    @property
    def names(self) -> tuple[str, ...] | None:
        return (self.player,) if isinstance(self.player, str) else self.player

    @cached_property
    def files(self) -> list[Path]:
        return files_named([self.match] if isinstance(self.match, Path) else self.match)

    @loaded
    def lone_match(self) -> Match | None:
        """The match, if `match` is the name of one match file."""
        first, read = self.files[0], {path.resolve() for path in self.files}
        for key in ("annotated", "anki", "xgids"):
            if (path := getattr(self, key)) and path.expanduser().resolve() in read:
                raise SettingError(key, f"={path} would overwrite a file that match= reads")
        named = isinstance(self.match, Path) and first == self.match.expanduser()
        if named and first.suffix.lower() != ".zip":
            return read_match_file(first)
        if self.annotated:
            raise SettingError("annotated", "needs match= to be one match file")
        return None

    def input_digests(self) -> dict[str, str]:
        """The engine's alone. The library knows a match by its content, and a folder may grow."""
        return {f"engine.{key}": found for key, found in fingerprints(self.engine).items()}

    def unused_keys(self) -> dict[str, str]:
        keys = () if self.recheck else ("rollout.games", "rollout.truncate", "rollout.candidates")
        return dict.fromkeys(keys, "recheck is false")

    def run(self, run: Run) -> Result:
        with ExitStack() as stack:
            path = self.library or Path(stack.enter_context(tempfile.TemporaryDirectory()), "file")
            return self._run(Library(path.expanduser()), run)

    def _run(self, library: Library, run: Run) -> Result:
        ends = [one for one in self._import(library, run) if one.key or one.problem]
        faults = [f"{one.name}: {one.problem}" for one in ends if one.problem]
        if len(faults) == len(ends):
            raise UserError("\n".join(faults))
        keys = {one.key for one in ends if one.key}
        summaries = library.summaries(keys=keys)
        if self.names:
            summaries = study_of(summaries, self.names).summaries
        for summary in summaries if self.recheck else ():
            second = Judge(engine=self.rollout)
            work = shelf.recheck(library, summary.key, second, run.executor, self.names)
            list(_shown(work, "errors rolled out"))
        chosen = shelf.problems(
            library, BACKGAMMON.name, self.names, self.kind, self.phase, self.least, keys
        )
        result = self._result(library, keys, chosen)
        result.warnings = [*faults, *result.warnings, *self.judge.warnings]
        if not self.lone_match:
            new = sum(bool(one.key) and not one.known for one in ends)
            result.notes.append(f"Files read: {len(ends):,}. Matches newly judged: {new:,}.")
        for name in () if knows_the_cube(self.engine) else result.metrics:
            if name.startswith("cube_error"):
                result.metrics[name] = Metric(None)
        result.notes += self._export(library, summaries[0].key, chosen)
        return result

    def _import(self, library: Library, run: Run) -> Iterator[Progress]:
        if lone := self.lone_match:
            work = shelf.add_matches(library, [lone], self.judge, run.executor, own_seats=True)
            return _shown(work, "% of the match", steps=100)
        files = [(str(path), path) for path in self.files]
        return _shown(
            shelf.add_files(library, files, read_match, self.judge, run.executor), "files"
        )

    def _result(self, library: Library, keys: set[str], chosen: list[Problem]) -> Result:
        summaries = library.summaries(keys=keys)
        if self.names:
            return player_result(summaries, self.names, chosen)
        if len(summaries) == 1:
            return match_result(library.review(summaries[0].key), chosen)
        return players_result(summaries, chosen)

    def _export(self, library: Library, key: str, chosen: list[Problem]) -> Iterator[str]:
        """Writes the files that were asked for, and gives a note on each."""
        if self.annotated:
            write_atomically(self.annotated.expanduser(), annotated_sgf(library.review(key)))
            yield f"The match with its analysis: {self.annotated}"
        if self.anki:
            write_atomically(self.anki.expanduser(), shelf.anki_deck(BACKGAMMON, chosen))
            yield f"The errors as an Anki deck: {self.anki}"
        if self.xgids:
            write_atomically(self.xgids.expanduser(), shelf.position_list(BACKGAMMON, chosen))
            yield f"The errors as XGIDs: {self.xgids}"


def _shown(work: Iterable[Progress], label: str, steps: int = 1) -> Iterator[Progress]:
    """The same messages, with a progress bar of so many `steps` for each unit."""
    with ExitStack() as stack:
        advance, shown = None, 0
        for message in work:
            advance = advance or stack.enter_context(progress(label, steps * message.total))
            if (done := int(steps * message.done)) > shown:
                advance(done - shown)
                shown = done
            yield message
