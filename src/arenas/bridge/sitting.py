"""What is measured on one board."""

import random
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any, Literal, TypeAlias, cast

from ...engines.bridge.deals.double_dummy import TrickCache, best_cards, tricks_by_card
from ...engines.bridge.laws.cards import Deal, format_deal
from ...engines.bridge.laws.play import Play
from ...engines.bridge.laws.state import State
from ...engines.bridge.scoring import imps, ns_score_contract
from ..moves.exam import Examinee
from .boards import Contracted, class_of

Measure: TypeAlias = Literal["lead", "declarer", "defence", "play_out", "perfect_play"]
_Chooser: TypeAlias = Callable[[State], State]


class Sitting:
    """`figures` has the sum and the count of each metric's observations."""

    def __init__(self, board: Contracted, engines: Mapping[str, Examinee], seed: int) -> None:
        assert board.start.play
        self._board, self._engines, self._rng = board, engines, random.Random(seed)
        self._deal, self._contract = cast(Deal, board.start.hands), board.start.play.contract
        self.figures: dict[str, list[float]] = {}
        for engine in engines.values():
            engine.new_game(seed)

    def record(self, measures: Collection[Measure]) -> dict[str, Any]:
        if "baseline" in self._engines:
            self._match()
        self._recorded_decisions(measures)
        if "play_out" in measures:
            self._play_out()
        if "perfect_play" in measures:
            candidate = self._chooser("candidate")
            self._add("declaring_loss", self._double_dummy - self._tricks(candidate, self._solver))
            self._add("defending_loss", self._tricks(self._solver, candidate) - self._double_dummy)
        counts = {role: engine.counts for role, engine in self._engines.items()}
        board = {"deal": format_deal(self._deal), "contract": str(self._contract)}
        return board | {"figures": self.figures, "engines": counts}

    def _add(self, name: str, value: float) -> None:
        total, count = self.figures.get(name, (0, 0))
        self.figures[name] = [total + value, count + 1]

    @cached_property
    def _double_dummy(self) -> int:
        return TrickCache(self._deal).of(self._contract)

    def _chooser(self, role: str) -> _Chooser:
        def choose(position: State) -> State:
            answer = self._engines[role].ask(position)
            if role == "candidate":
                self._add("ms_per_card", 1000 * answer.seconds)
            return answer.after

        return choose

    def _solver(self, position: State) -> State:
        """Any of the best cards, at random."""
        play = cast(Play, position.play)
        cards = play.legal(self._deal[play.to_play])
        card = self._rng.choice(best_cards(self._deal, play)[1] if cards[1:] else cards)
        return position._replace(play=play.then(card))

    def _tricks(self, declarer: _Chooser, defenders: _Chooser) -> int:
        position = self._board.start
        while position.play and not position.is_over:
            declares = position.to_move == self._contract.declarer
            position = (declarer if declares else defenders)(position)
        return position.play.won if position.play else 0

    def _match(self) -> None:
        """Each engine declares the contract once, while the other defends."""
        ours, theirs = self._chooser("candidate"), self._chooser("baseline")
        tricks = self._tricks(ours, theirs), self._tricks(theirs, ours)
        vulnerability = self._board.start.auction.vulnerability
        first, second = (ns_score_contract(self._contract, n, vulnerability) for n in tricks)
        self._add("imps", imps(second - first if self._contract.declarer % 2 else first - second))
        self._add("tricks", tricks[0] - tricks[1])

    def _play_out(self) -> None:
        candidate, recorded = self._chooser("candidate"), self._board.tricks
        gained = self._tricks(candidate, candidate) - self._double_dummy
        for name in ("tricks_over_double_dummy", f"over_double_dummy_{class_of(self._contract)}"):
            self._add(name, gained)
            if recorded is not None:
                self._add_recorded(name, gained, recorded - self._double_dummy)

    def _recorded_decisions(self, measures: Collection[Measure]) -> None:
        position, candidate = self._board.start, self._chooser("candidate")
        for card in self._board.cards:
            play = cast(Play, position.play)
            if play.role in measures:
                tricks = tricks_by_card(self._deal, play)
                chosen = cast(Play, candidate(position).play).cards[-1]
                ours, theirs = (max(tricks.values()) - tricks[each] for each in (chosen, card))
                self._add(f"{play.role}_error", ours)
                self._add_recorded(f"{play.role}_error", ours, theirs)
            position = position._replace(play=play.then(card))

    def _add_recorded(self, name: str, ours: int, theirs: int) -> None:
        self._add(f"{name}_recorded", theirs)
        self._add(f"{name}_difference", ours - theirs)
