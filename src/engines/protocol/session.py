"""What the servers of GTP, UGI and UCI share: an engine, and commands of a few words each."""

import random
from abc import ABC, abstractmethod
from typing import BinaryIO, ClassVar, TextIO

from ..interface import Budget
from .analyst import EngineAnalyst
from .lines import read_lines


class Session(ABC):
    """`budget` is for a move whose limits the client does not give."""

    protocol: ClassVar[str]

    def __init__(self, analyst: EngineAnalyst, budget: Budget, seed: int, answers: TextIO) -> None:
        self.analyst, self.budget, self._answers = analyst, budget, answers
        self.game, self.notation = analyst.engine.game, analyst.engine.game.notation
        self.notation.check(self.protocol)
        self._seeds = random.Random(seed)

    @abstractmethod
    def obey(self, line: str) -> bool:
        """Answer one line. False ends the session."""

    def serve(self, requests: BinaryIO) -> int:
        """Answer until `quit` or the end of the input, and count the commands."""
        count = 0
        for line in read_lines(requests):
            count += 1
            if not self.obey(line.decode(errors="replace")):
                return count
        self.close()
        return count

    def close(self) -> None:
        """End any search that is still running."""

    def new_game(self) -> None:
        self.analyst.new_game(self._seeds.getrandbits(53))

    def say(self, *lines: str) -> None:
        print(*lines, sep="\n", file=self._answers, flush=True)
