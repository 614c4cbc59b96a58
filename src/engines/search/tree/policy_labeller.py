"""Rows for a policy head, from the policy search's games. Shapes: N rows, S seats, A actions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...interface import Columns
from ...selfplay import Found, GameLabeller, Record, lambda_returns
from ..policy.forest import Forest
from ..policy.nodes import FOR_SEAT_0, FROM_MOVER
from ..policy.results import teach
from .images import Image
from .rules import TreeGame

LAG = "lag"
"""A column: by how much the network's squared error was too large to do without rollouts."""
_TESTED_TURNS = 3  # of each game
_MOST_IMAGES = 3  # more would cost more training than they save games


class Schedule(NamedTuple):
    """Those settings of `TreeSelfPlay`."""

    nodes: int
    fast_nodes: int
    fast_share: float
    temperature: float
    td_lambda: float


class _Search(NamedTuple):
    seat: int
    chosen: int  # the place of the search's move
    values: np.ndarray  # [moves, S]; NaN for a move that was not tried
    guess: float  # the network's own value, for the mover
    row: np.ndarray | None  # None after a fast search, whose policy is too rough to learn
    policy: np.ndarray


class PolicyLabeller(GameLabeller[Any]):
    """A row for each position played. `policy` has each move's share, and -1 for an illegal one."""

    max_turns = 1000  # a game that is cut off keeps its last value
    game: TreeGame[Any]

    def __init__(
        self,
        game: TreeGame[Any],
        forest: Forest,
        schedule: Schedule,
        images: Sequence[Image],
        seeds: Sequence[int],
    ) -> None:
        super().__init__(game, seeds)
        self._forest, self._schedule, self._images = forest, schedule, images
        self._spread = schedule.temperature * forest.scale or 1e-9
        self._no_moves = np.full(game.policy_actions, -1, np.float32)

    def find(self, records: list[Record]) -> list[Found]:
        game, forest, schedule = self.game, self._forest, self._schedule
        seats = [game.to_move(record.position) for record in records]
        views = [game.seen(r.position, seat) for r, seat in zip(records, seats, strict=True)]
        actions = [game.actions(record.position) for record in records]
        # A game's first search is a full one, so that it has a row.
        fast = [bool(r.turns) and r.rng.random() < schedule.fast_share for r in records]
        seeds = [record.rng.getrandbits(62) for record in records]
        forest.plant(views, seeds, [0 if f else len(a) for a, f in zip(actions, fast, strict=True)])
        forest.grow([schedule.fast_nodes if is_fast else schedule.nodes for is_fast in fast])
        found, guesses = [], forest.trees["guess"].tolist()
        for lane, record in enumerate(records):
            policy = self._no_moves.copy()
            values = np.empty((1 + len(actions[lane]), game.seats), np.float32)
            place = teach(forest.addresses[lane], self._spread, policy, values)
            if record.moves < game.opening_moves:
                place = record.rng.randrange(len(actions[lane]))
            row = None if fast[lane] else forest.root_rows[lane].copy()
            search = _Search(seats[lane], place, values[1:], guesses[lane], row, policy)
            found.append(Found(game.move_text(actions[lane][place]), values[0], search))
        return found

    def label(self, record: Record) -> Columns:
        searches: list[_Search] = [turn.found.notes for turn in record.turns]
        kept = [index for index, search in enumerate(searches) if search.row is not None]
        end = self._end(record)
        returns = np.array(self._returns(record, end), np.float32)[kept]
        seats, layout = (
            np.array([searches[index].seat for index in kept]),
            self._forest.shape.layout,
        )
        order = (seats[:, None] + np.arange(self.game.seats)) % self.game.seats
        labels = np.take_along_axis(returns, order, 1)
        if layout != FROM_MOVER:
            labels = returns[:, 0] if layout == FOR_SEAT_0 else labels[:, 0]
        lags = np.zeros(len(kept), np.float32)
        for row in record.rng.sample(range(len(kept)), min(_TESTED_TURNS, len(kept))):
            lags[row] = self._lag(record, kept[row], end)
        columns = {
            "features": np.array([searches[index].row for index in kept]),
            "eval": labels.clip(-self._forest.shape.won, self._forest.shape.won),
            "policy": np.array([searches[index].policy for index in kept], np.float16),
            LAG: lags,
        }
        images = record.rng.sample(self._images, min(_MOST_IMAGES, len(self._images)))
        parts = [columns, *(_mirrored(columns, image) for image in images)]
        return {name: np.concatenate([part[name] for part in parts]) for name in columns}

    def _end(self, record: Record) -> np.ndarray:
        if not (outcomes := self.game.outcomes(record.position)):
            return record.turns[-1].found.value
        points = np.array([outcome.points for outcome in outcomes])
        return points - points.mean()

    def _returns(self, record: Record, end: np.ndarray) -> list[np.ndarray]:
        """The λ-return [S] before each move. A move that was not tried passes nothing back."""
        best, played, decays = [turn.found.value for turn in record.turns], [], []
        decay = self._schedule.td_lambda if self._forest.evaluator else 1.0
        for turn in record.turns:
            search = turn.found.notes
            place = (
                self.game.moves(turn.position).index(turn.move) if turn.strayed else search.chosen
            )
            value = search.values[place]
            is_known = value[0] == value[0]  # not NaN
            played.append(value if is_known else end)
            decays.append(decay * is_known)
        return lambda_returns(best, decays, end, played)[:-1]

    def _lag(self, record: Record, index: int, end: np.ndarray) -> float:
        """The product of two rollouts' errors is on average the squared error of very many.

        A rollout costs several evaluations and is noisy, so the network need only come halfway
        from knowing nothing to that.
        """
        turn, forest = record.turns[index], self._forest
        seat, guess, won = turn.found.notes.seat, turn.found.notes.guess, forest.shape.won
        ends = [forest.roll_out(turn.position, record.rng) for _ in range(2)]
        one, other = (points[seat] - sum(points) / len(points) - end[seat] for points in ends)
        return (max(-won, min(won, guess)) - end[seat]) ** 2 - (one * other + end[seat] ** 2) / 2


def _mirrored(columns: Columns, image: Image) -> Columns:
    """The images of those rows whose legal moves all have a known image."""
    is_known = image.actions >= 0
    whole = (columns["policy"][:, ~is_known] < 0).all(axis=1)
    rows = {name: column[whole] for name, column in columns.items()}
    policy = np.full_like(rows["policy"], -1)
    policy[:, image.actions[is_known]] = rows["policy"][:, is_known]
    return rows | {"features": rows["features"].take(image.order, axis=1), "policy": policy}
