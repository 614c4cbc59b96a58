"""The line protocol's server: one JSON answer for each JSON request, as docs/protocol.md has it."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, BinaryIO, TextIO

import pydantic
from pydantic import BeforeValidator, Field

from ...errors import UserError
from ..interface import Budget
from ..processes.child import MAX_LINE
from .analyst import Analyst

VERSION = 1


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
    for line in read_lines(requests):
        count += 1
        print(json.dumps(_respond(analyst, budget, line)), file=answers, flush=True)
    return count


def read_lines(requests: BinaryIO) -> Iterator[bytes]:
    """Those that are not blank, each cut off just past `MAX_LINE`."""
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
        return echo | _answer_request(analyst, budget, message)
    except UserError as error:
        return echo | {"error": str(error)}
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        return echo | {"error": f"{first['loc'][0]}: {first['msg'].lower()}"}


def _answer_request(analyst: Analyst, budget: Budget, message: dict[str, Any]) -> dict[str, Any]:
    request = Request.model_validate(message)
    answer: dict[str, Any] = {}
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
