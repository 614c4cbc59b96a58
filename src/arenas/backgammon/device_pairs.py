"""The pairs of `arena=money`, played whole on the GPU when both engines have `search=device`."""

from typing import TYPE_CHECKING, cast

from ...engines.backgammon.device.choice import say_host_is_used
from ...engines.backgammon.engine import BgNet
from ...runs.seeds import derive
from ..match.counts import ROLES, no_counts
from ..match.records import GameRecord, Pair, digest_of
from ..match.settings import MatchSettings, PlayPairs

if TYPE_CHECKING:
    from ...engines.backgammon.device.money_games import PlayedGame


def plays_on_device(match: MatchSettings, host_only: str | None) -> bool:
    """`host_only` names what the arena asks for that the device lacks, if anything."""
    asked = [isinstance(engine, BgNet) and engine.search == "device" for engine in match.engines]
    if not any(asked):
        return False
    if not all(asked):
        host_only = "an opponent on the host"
    elif any(match.limits):
        host_only = "a budget"
    if host_only:
        say_host_is_used(f"running games with {host_only}")
    return not host_only


def start_pairs(match: MatchSettings, judge: BgNet, seed: int) -> PlayPairs:
    """Pairs as the referee's, with the candidate's `luck` in each game."""
    from ...engines.backgammon.device.money_games import play_pairs

    engines = [cast(BgNet, one).start_on_device() for one in match.engines]
    judging = judge.start_on_device().search

    def play(indices: range) -> list[Pair]:
        seeds = [derive(seed, "pair", index) for index in indices]
        games = [_record(game) for game in play_pairs(engines, seeds, match.max_moves, judging)]
        return [
            Pair(own, games[2 * i : 2 * i + 2], digest=digest_of(own))
            for i, own in enumerate(seeds)
        ]

    return play


def _record(game: "PlayedGame") -> GameRecord:
    engines = {}
    for number, role in enumerate(ROLES):
        spent = {"moves": game.move_counts[number], "nodes": game.nodes[number]}
        clock = {"cpu_seconds": round(game.seconds[number], 6), "clock": "wall"}
        engines[role] = no_counts() | spent | clock
    score, capped = float(game.points > 0) if game.points else 0.5, not game.points
    return GameRecord(score, game.points, game.moves, engines, capped=capped, luck=game.luck)
