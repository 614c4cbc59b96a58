"""One game of the doubles arena: the net against GNUBG, with both arms run at each of its turns."""

from typing import Any

import numpy as np
from pydantic import PositiveInt

from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.formats.notation import write_move
from ...engines.backgammon.game import BACKGAMMON, Position, stacked
from ...engines.backgammon.gnubg import GnubgPly, GnubgSearch
from ...engines.backgammon.openspiel_check import OpenSpielCheck
from ...engines.backgammon.rules.moves import WHOLE_TURN, count_orders, play_to
from ...engines.backgammon.search.greedy_doubles import Turn, greedy_turn, joint_turn
from ...engines.backgammon.search.values import EQUITY
from ...engines.processes.stopwatch import Stopwatch
from ...errors import RunError
from ...runs.run import Job
from ...runs.seeds import derive
from ...settings import checked
from ..match.counts import ROLES, count_move, no_counts


@checked
class DoublesSettings(Job):
    candidate: BgNet
    gnubg_ply: GnubgPly = 0
    """The opponent's."""
    judge_ply: GnubgPly = 2
    max_moves: PositiveInt = 2000
    """The turns, of both sides, after which a game is stopped and scores 0."""
    play_joint: bool = False
    """Which arm the game follows."""


class DoublesTable:
    """Gives the records of games by index. The net has seat 0 in the even ones.

    A record's `n_paths` has an entry for each turn of the net, and a disagreement's `turn` is an
    index into it. `Game.chance` with its `seed` replays its `moves`. A disagreement's `equities`
    are the judge's, for the net, after the joint arm and after the greedy arm.
    """

    def __init__(self, settings: DoublesSettings, seed: int) -> None:
        self.settings, self.gnubg, self.seed = settings, GnubgSearch(), seed
        self.search = settings.candidate.for_single_positions().start().search

    def __call__(self, indices: range) -> list[dict[str, Any]]:
        return [self._play(derive(self.seed, "game", index), index % 2) for index in indices]

    def _play(self, seed: int, seat: int) -> dict[str, Any]:
        position, referee = BACKGAMMON.initial(), OpenSpielCheck()
        record: dict[str, Any] = {"seed": seed, "seat": seat, "moves": [], "n_paths": []}
        record |= {"disagreements": [], "engines": {r: no_counts() for r in ROLES}}
        while not position.is_over and len(record["moves"]) < self.settings.max_moves:
            position = BACKGAMMON.chance(position, seed, len(record["moves"]))
            referee.roll(position.roll(), position.seat)
            take_turn = self._measure if position.seat == seat else self._gnubg_turn
            turn = take_turn(position, referee, record)
            record["moves"].append(write_move(position.board, turn.play))
            position = position.after(turn.result)
        points = referee.points(seat)
        return record | {"points": points or 0.0, "capped": points is None}

    def _gnubg_turn(
        self, position: Position, referee: OpenSpielCheck, record: dict[str, Any]
    ) -> Turn:
        with Stopwatch() as watch:
            result = self.gnubg.best_results(*stacked([position]), self.settings.gnubg_ply)[0]
        count_move(record["engines"]["baseline"], 0, watch.seconds)
        turn = Turn(result, play_to(position.board, position.roll(), result))
        referee.play(turn.play, turn.result)
        return turn

    def _measure(self, position: Position, referee: OpenSpielCheck, record: dict[str, Any]) -> Turn:
        """Run both arms, record them, and make the move of the one that the game follows."""
        board, dice = position.board, position.roll()
        with Stopwatch() as watch:
            joint = joint_turn(self.search, board, dice)
        count_move(record["engines"]["candidate"], joint.nodes, watch.seconds)
        greedy, two_step = greedy_turn(self.search, board, dice)
        played, other = (joint, greedy) if self.settings.play_joint else (greedy, joint)
        if not np.array_equal(joint.result, greedy.result):
            referee.copy().play(other.play, other.result)
            found = self._judge(position, joint, greedy)
            record["disagreements"].append({"turn": len(record["n_paths"]), **found})
        if referee.play(played.play, played.result) != 1 + two_step:
            raise RunError(f"harness fault: OpenSpiel splits {BACKGAMMON.dump(position)} otherwise")
        record["n_paths"].append(count_orders(board, dice[0], WHOLE_TURN) if two_step else 0)
        return played

    def _judge(self, position: Position, joint: Turn, greedy: Turn) -> dict[str, Any]:
        results = np.stack([joint.result, greedy.result])
        found: dict[str, Any] = {
            "position": BACKGAMMON.dump(position),
            "joint": write_move(position.board, joint.play),
            "greedy": write_move(position.board, greedy.play),
        }
        for name, ply in (("concession", self.settings.judge_ply), ("concession_0ply", 0)):
            after_joint, after_greedy = -self.gnubg.values(results, ply)[:, EQUITY]
            found[name] = float(after_joint - after_greedy)
            found.setdefault("equities", [float(after_joint), float(after_greedy)])
        return found
