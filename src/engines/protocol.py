"""The line protocol's server: one JSON answer for each JSON request, as docs/protocol.md has it."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, BinaryIO, TextIO

import pydantic
from pydantic import BeforeValidator, Field

from ..errors import UserError
from .interface import Budget, Engine, Game, P

VERSION = 1
MAX_LINE = 2**20
"""The most bytes in a request, an answer or a position file."""


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


_Whole = Annotated[int, BeforeValidator(_whole)]


class Request(pydantic.BaseModel, strict=True, allow_inf_nan=False):
    position: Any = None
    top: _Whole | None = Field(None, ge=0, lt=2**31)
    nodes: _Whole | None = Field(None, ge=1)
    time_ms: float | None = Field(None, gt=0)
    new_game: bool | None = None
    seed: _Whole | None = Field(None, ge=0)


class Analyst(ABC):
    """What stands behind the protocol. It takes and gives JSON values, so any game can be one."""

    name: str
    game: str

    def new_game(self, seed: int) -> None:
        """Forget all earlier searches."""

    @abstractmethod
    def answer(self, position: Any, budget: Budget, top: int) -> dict[str, Any]:
        """`{"moves": [{"move": …}, …], …}`, best first; `UserError` for a wrong position."""

    @abstractmethod
    def draw(self, position: Any) -> str:
        """The position as text."""


class EngineAnalyst(Analyst):
    """A two-seat engine as an `Analyst`."""

    def __init__(self, engine: Engine[P]) -> None:
        self.name, self.game = engine.name, engine.game.name
        self._rules: Any = engine.game
        self._player: Any = engine.start()

    def new_game(self, seed: int) -> None:
        self._player.new_game(seed)

    def answer(self, position: Any, budget: Budget, top: int) -> dict[str, Any]:
        state = playable(self._rules, position)
        began = time.process_time()
        analysis = self._player.analyze(state, budget, top)
        cpu_ms = round(1000 * (time.process_time() - began), 3)
        moves = [
            {"move": self._rules.dump_move(choice.move), "value": choice.value}
            | ({"proven": choice.proven} if choice.proven else {})
            | ({"meaning": words} if (words := self._rules.meaning(state, choice.move)) else {})
            | {"line": [*map(self._rules.dump_move, choice.line or [choice.move])]}
            | {"after": self._rules.dump(self._rules.play(state, choice.move))}
            | ({"chances": dict(choice.chances)} if choice.chances else {})
            | ({"ci95": list(choice.ci95)} if choice.ci95 else {})
            | self._rules.move_details(state, choice.move)
            for choice in analysis.choices
        ]
        effort = {"nodes": analysis.nodes, "depth": analysis.depth, "cpu_ms": cpu_ms}
        return {**analysis.details, "moves": moves, **effort}

    def draw(self, position: Any) -> str:
        return self._rules.draw(self._rules.parse(position))


def playable(game: Game[P], data: Any) -> P:
    """Parse a position, and refuse it unless there is a move to make or a value to give."""
    position = game.parse(data)
    if game.outcome(position):
        raise UserError("the game is over")
    if not (game.moves(position) or game.can_value(position)):
        raise UserError(f"there is no move to make: {game.chance_due}")
    return position


def read_json(text: bytes | str) -> Any:
    """Strict JSON in any Unicode encoding, within `MAX_LINE`."""
    if len(text) > MAX_LINE:
        raise UserError(f"longer than the limit of {MAX_LINE:,} bytes")
    try:
        content = json.loads(text)
        json.dumps(content, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise UserError(f"not valid JSON ({error})") from None
    return content


def serve(analyst: Analyst, budget: Budget, requests: BinaryIO, answers: TextIO) -> int:
    """Answer until the input ends, and count the requests. `budget` is for those with none."""
    count = 0
    for line in _lines(requests):
        count += 1
        print(json.dumps(_respond(analyst, budget, line)), file=answers, flush=True)
    return count


def _lines(requests: BinaryIO) -> Iterator[bytes]:
    while line := requests.readline(MAX_LINE + 1):
        if line.strip():
            yield line
        while line and not line.endswith(b"\n"):  # the rest of one that was too long
            line = requests.readline(MAX_LINE)


def _respond(analyst: Analyst, budget: Budget, line: bytes) -> dict[str, Any]:
    echo = {}
    try:
        message = read_json(line)
        if not isinstance(message, dict):
            raise UserError("a request is a JSON object")
        echo = {"id": message["id"]} if "id" in message else {}
        return echo | _fulfil(analyst, budget, message)
    except UserError as error:
        return echo | {"error": str(error)}
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        return echo | {"error": f"{first['loc'][0]}: {first['msg'].lower()}"}


def _fulfil(analyst: Analyst, budget: Budget, message: dict[str, Any]) -> dict[str, Any]:
    request, answer = Request.model_validate(message), dict[str, Any]()
    if "hello" in message:
        answer = {"protocol": VERSION, "name": analyst.name, "game": analyst.game}
    if request.new_game:
        analyst.new_game(request.seed or 0)
    if request.position is not None:
        if request.nodes or request.time_ms:
            budget = Budget(request.nodes, request.time_ms)
        top = 1 if request.top is None else request.top
        return answer | analyst.answer(request.position, budget, top)
    if not (answer or request.new_game):
        raise UserError("a request needs position, new_game or hello")
    return answer or {"ok": True}
