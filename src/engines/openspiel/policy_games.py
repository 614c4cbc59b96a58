"""`data=openspiel_cards`: a card game's network plays itself with no search.

That gives tens of times as many games as searching does, and a value that depends on the luck
of a deal needs them. Shapes: N rows, F features, S seats, A actions.
"""

import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import PositiveInt

from ...errors import SettingError
from ...settings import checked, loaded
from ..inference.backends import open_evaluator
from ..inference.evaluator import Evaluator
from ..inference.features import FeatureSet
from ..inference.network import Network
from ..interface import Columns
from ..search.policy.walked import drawn_event
from ..search.tree.engine import ROLLOUTS, TreeNet, fallback_weight
from ..selfplay import Labeller, ReplaySource, Share, record_games
from .deck import deck_of
from .game import OpenSpielGame, State


@checked
class PolicyGames(ReplaySource):
    """A row for each move, which is drawn from the policy.

    Beside `features`, it has `legal` [A], the `move` and its `log_chance`. `eval` [S] is the
    λ-return in points, from the mover on, and `advantage` is the mover's less the network's value.
    """

    tabular = False
    can_be_stored = False
    batch_size = 256

    plays: OpenSpielGame
    games: PositiveInt | None = None  # type: ignore[assignment]
    """By default, as many as make `work`."""
    work: PositiveInt = 12_000_000
    """Roughly the moves to play."""
    net: Path | Network | None = None
    td_lambda: Share = 0.9
    """0 labels a position by the value of its mover's next one, and 1 by the game's end."""

    def __post_init__(self) -> None:
        if not self.plays.hides:
            raise SettingError("plays", "must hide cards; model=openspiel_mlp learns other games")
        if self.dir:
            raise SettingError("dir", "cannot be set: these games are learnt as they are played")
        if self.games is None:
            vars(self)["games"] = max(1, round(self.work / self.plays.survey.length))
        super().__post_init__()

    @property
    def rows_a_game(self) -> int:
        return round(self.plays.survey.length)

    @property
    def features(self) -> FeatureSet:
        return self.plays.features

    @loaded
    def engine(self) -> TreeNet:
        return TreeNet(plays=self.plays, net=self.net)

    @property
    def network(self) -> Network | None:
        return self.engine.network

    def findings(self, shards: Sequence[Columns]) -> dict[str, Any]:
        """Such a network knows only its own play, so the search always adds rollouts."""
        return {ROLLOUTS: fallback_weight(self.plays)}

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        self.engine.check_ready()
        evaluator = open_evaluator(self.engine.network, "cpu")
        return partial(record_games, partial(_Games, self.plays, evaluator, self.td_lambda))


class _Turn(NamedTuple):
    """One move in each game that is under way."""

    games: np.ndarray
    seats: np.ndarray  # [N, S], from the mover on
    values: np.ndarray  # [N, S], in the same order
    columns: Columns


class _Games(Labeller):
    max_turns = 1000  # a game that is cut off ends with its points so far

    def __init__(
        self, game: OpenSpielGame, evaluator: Evaluator, decay: float, seeds: Sequence[int]
    ) -> None:
        self._game, self._evaluator, self._decay = game, evaluator, decay
        self.rngs = [random.Random(seed) for seed in seeds]
        self._states = [game.initial() for _ in seeds]
        self._walk, self._turns = game.walk(), list[_Turn]()
        self._is_uniform = deck_of(game.name).is_uniform
        self._movers = [*map(self._deal, self._states, self.rngs)]

    def _deal(self, state: State, rng: random.Random) -> int:
        """Deal whatever cards are due. Gives the seat to move, or less than 0 at the game's end."""
        while state.is_chance_node():
            if self._is_uniform:  # listing the probabilities takes several times as long
                cards = self._walk.actions(state)
                state.apply_action(cards[int(rng.random() * len(cards))])
            else:
                state.apply_action(drawn_event(state.chance_outcomes(), rng.random()))
        return self._walk.seat(state)

    def search(self, games: list[int], turn: int) -> None:
        game, write, actions_of = self._game, self._walk.write, self._walk.actions
        features = np.zeros((len(games), len(game.features)), np.uint8)
        legal, places = np.zeros((len(games), game.policy_actions), bool), list[int]()
        address, size, width = features.ctypes.data, features.shape[1], legal.shape[1]
        for row, index in enumerate(games):
            state = self._states[index]
            write(state, 0, self._movers[index], address + row * size)
            places += [row * width + action for action in actions_of(state)]
        legal.flat[places] = True
        values, logits = np.split(self._evaluator(features), [game.seats], axis=1)
        draws = np.array([self.rngs[index].random() for index in games])
        moves, log_chances = _drawn(np.where(legal, logits, -np.inf), draws)
        movers = np.array([self._movers[index] for index in games])
        seats = (movers[:, None] + np.arange(game.seats)) % game.seats
        columns = {"features": features, "legal": legal, "move": moves, "log_chance": log_chances}
        self._turns.append(_Turn(np.array(games), seats, values.copy(), columns))

    def play(self, games: list[int], turn: int, at_random: list[bool]) -> list[bool]:
        states, movers, seat_of = self._states, self._movers, self._walk.seat
        moves = self._turns[-1].columns["move"].tolist()
        for index, move in zip(games, moves, strict=True):
            states[index].apply_action(move)
            if (mover := seat_of(states[index])) < 0:
                mover = self._deal(states[index], self.rngs[index])
            movers[index] = mover
        return [movers[index] >= 0 for index in games]

    def rows(self) -> list[Columns]:
        """A seat's returns pass only through its own turns: the others' values know other cards."""
        points = np.array([state.returns() for state in self._states], np.float32)
        leads = points - points.mean(axis=1, keepdims=True)
        returns = np.repeat(leads[:, None], self._game.seats, axis=1)  # [game, viewer, seat]
        for games, seats, values, columns in reversed(self._turns):
            own = games[:, None], seats[:, :1], seats
            columns["eval"] = later = returns[own]
            columns["advantage"] = later[:, 0] - values[:, 0]
            returns[own] = values + self._decay * (later - values)
        owners = np.concatenate([turn.games for turn in self._turns])
        order, ends = np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners)).tolist()
        whole = {
            name: np.concatenate([turn.columns[name] for turn in self._turns])[order]
            for name in self._turns[0].columns
        }
        return [
            {name: column[start:end] for name, column in whole.items()}
            for start, end in zip([0, *ends], ends, strict=False)
        ]


def _drawn(logits: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The action on which each number from 0 to 1 falls, and the logarithm of its chance."""
    logits = logits - logits.max(axis=1, keepdims=True)
    sums = np.exp(logits).cumsum(axis=1)
    moves = (sums > draws[:, None] * sums[:, -1:]).argmax(axis=1)
    return moves, logits[np.arange(len(moves)), moves] - np.log(sums[:, -1])
