"""Repeated games are no new evidence, and default openings keep them rare."""

import json
import random
from dataclasses import dataclass

import pytest

from plyground.arenas.elo import EloArena
from plyground.arenas.stats.sprt import Sprt
from plyground.arenas.tournament import Tournament
from plyground.engines.interface import Analysis, Choice, Engine, Player
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.runs import records
from plyground.runs.run import Run


@dataclass(frozen=True)
class Hashed(Engine):
    """Chooses by a hash of the board, so it always plays the same, and all are equally strong."""

    name: str = "a"
    plays: str = "tic_tac_toe"

    @property
    def game(self):
        return OpenSpielGame(self.plays)

    def start(self):
        return HashedPlayer(self.name)


@dataclass
class HashedPlayer(Player):
    salt: str

    def analyze(self, position, budget, top=1):
        move = random.Random(f"{self.salt}{position}").choice(position.legal_actions())
        return Analysis([Choice(str(move))])


def match(game="tic_tac_toe", run=None, **settings):
    arena = EloArena(candidate=Hashed("a", game), baseline=Hashed("b", game), **settings)
    return arena.run(run or Run(0))


def stored(folder):
    return [json.loads(line) for line in (folder / "records.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("sprt", [Sprt(), Sprt(0, 5)], ids=["fixed", "sprt"])
def test_a_match_that_has_run_out_of_openings_stops_and_counts_each_once(sprt):
    result = match(pairs=10**6, opening_moves=1, sprt=sprt)
    assert result.metrics["elo"].n == 9 and not result.passes
    assert "ran out of new games and stopped: only 9 of the" in result.warnings[0]


def test_openings_that_transpose_are_one():
    # Three moves of Connect Four go 343 ways to 238.
    result = match("connect_four", pairs=600, opening_moves=3, max_moves=5)
    assert 200 < result.metrics["elo"].n <= 238


def test_default_openings_outlast_the_244_of_four_moves_of_othello():
    result = match("othello", pairs=400, max_moves=12)
    assert result.metrics["elo"].n > 390


def test_default_openings_leave_most_of_a_short_game_to_the_engines(tmp_path):
    match(run=Run(0, tmp_path), pairs=100)
    for game in (game for pair in stored(tmp_path) for game in pair["games"]):
        assert len(game["moves"]) - sum(e["moves"] for e in game["engines"].values()) in (2, 3)


def test_an_extended_run_is_the_run_that_was_long_from_the_start(tmp_path):
    match("connect_four", Run(0, tmp_path), pairs=60)
    extended = match("connect_four", Run(0, tmp_path), pairs=90)
    assert extended.metrics == match("connect_four", pairs=90).metrics


def test_repeats_count_once_in_records_that_have_no_digest(tmp_path):
    match(run=Run(0, tmp_path), pairs=40, opening_moves=1)
    old = [{key: pair[key] for key in ("seed", "games")} for pair in stored(tmp_path)]
    (tmp_path / "records.jsonl").unlink()
    for index, pair in enumerate(old):
        records.append(tmp_path / "records.jsonl", records.stamp(index, pair))
    assert match(run=Run(0, tmp_path), pairs=40, opening_moves=1).metrics["elo"].n == 9


def test_pairs_that_met_chance_are_all_new():
    result = match("pig(winscore=2)", pairs=150, max_moves=3)
    assert result.metrics["elo"].n == 150


def test_a_tournament_counts_a_repeat_once_and_stops():
    engines = {"b": Hashed("b"), "c": Hashed("c")}
    result = Tournament(baseline=Hashed(), engines=engines, pairs=10**6, opening_moves=1).run(
        Run(0)
    )
    assert result.metrics["elo/b"].n == 9
    assert "stopped: only 27 of the" in result.warnings[0]
