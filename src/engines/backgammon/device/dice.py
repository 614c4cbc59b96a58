"""Dice drawn on the device, equal to the host's for the same seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ....errors import UserError
from ..rules.board import ROLLS
from .kernels.blake2b import hash_turn
from .kernels.pcg64 import draw_games
from .runtime import ONE_A_THREAD, empty, launch, send

_PREFIX_BYTES = 32
"""With the turn's eight digits at most, these fill the kernel's five words of text."""
_BLAKE2B_INITIAL = np.array(
    [
        *(0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1),
        *(0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179),
    ],
    np.uint64,
)
_BLAKE2B_SCHEDULE = (
    "0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d "
    "2c6a0b834d75fe19 c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0"
)
"""For each round, the order in which it takes the words of a block, in hexadecimal."""


class TrainingDraws(NamedTuple):
    """The random numbers of N training games of T turns."""

    dice: torch.Tensor  # uint8 [N, T, 2]
    fractions: torch.Tensor  # float64 [N, T, K], from [0, 1)


def training_draws(seeds: Sequence[int], turns: int, fractions: int = 0) -> TrainingDraws:
    """What `training_games` draws: the dice, and then so many `fractions` for each turn."""
    count = len(seeds)
    dice, openings = empty(torch.uint8, count, turns, 2), empty(torch.int64, count)
    drawn = empty(torch.float64, count, turns, fractions)
    words = send(np.array(seeds, np.uint64).view(np.int64))
    launch(
        draw_games, ONE_A_THREAD, count, words, dice, 2 * turns, openings, drawn, turns * fractions
    )
    dice[:, 0] = send(ROLLS[ROLLS[:, 0] != ROLLS[:, 1]])[openings]
    return TrainingDraws(dice, drawn)


class MatchDice:
    """The rolls of `Backgammon.chance` for N seeds. Dice are uint8, the higher first."""

    def __init__(self, seeds: Sequence[int]) -> None:
        prefixes = [f"{seed} ".encode() for seed in seeds]
        if max(map(len, prefixes)) > _PREFIX_BYTES:
            raise UserError(f"a game's seed may have {_PREFIX_BYTES - 1} digits at most")
        self._prefixes = send(np.array(prefixes, "S40").view(np.int64))
        self._lengths = send(np.array([len(prefix) for prefix in prefixes], np.int32))
        self._initial = send(_BLAKE2B_INITIAL.view(np.int64))
        self._schedule = send(np.array([int(x, 16) for x in _BLAKE2B_SCHEDULE.replace(" ", "")]))

    def opening(self) -> tuple[torch.Tensor, torch.Tensor]:
        """The first roll [N, 2], and the seat that plays it [N]."""
        draw = self._draws(0) % 30
        first, second = draw // 5, draw % 5
        second += second >= first
        return _as_dice(first, second), (second > first).long()

    def roll(self, turn: int) -> torch.Tensor:
        """[N, 2]: the roll that follows so many others, where it is not an opening roll."""
        draw = self._draws(turn) % 36
        return _as_dice(draw // 6, draw % 6)

    def _draws(self, turn: int) -> torch.Tensor:
        draws = empty(torch.uint8, len(self._lengths))
        arguments = self._prefixes, self._lengths, turn, self._initial, self._schedule, draws
        launch(hash_turn, ONE_A_THREAD, len(draws), *arguments)
        return draws


def _as_dice(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    return torch.stack([torch.maximum(first, second), torch.minimum(first, second)], -1) + 1
