"""Azul's rules beside those of michelleblom/AZUL, turn by turn, for two to four players.

    python benchmarks/azul_referee.py PATH_TO_ITS_CHECKOUT

The other program deals. After each move the two must agree on the legal moves, the table, every
board and the lid, and before each round on how many tiles each factory gets.
"""

import argparse
import importlib
import random
import sys
from collections import Counter
from typing import Any

from support.script import run_script

from plyground.engines.azul.game import Azul
from plyground.engines.azul.rules.state import COLOURS
from plyground.errors import UserError

GAME, MOST_ROUNDS = Azul(), 12


def tiles_of(display: Any) -> list[str]:
    return [COLOURS[tile] for tile, count in sorted(display.tiles.items()) for _ in range(count)]


def counts_of(tiles: list[int]) -> dict[str, int]:
    return {name: tiles.count(index) for index, name in enumerate(COLOURS)}


def their_moves(theirs: Any, seat: int) -> dict[str, Any]:
    """By our name for each. It also offers a full line, which is the same as the floor."""
    moves = {}
    for move in theirs.players[seat].GetAvailableMoves(theirs):
        _, factory, grab = move
        source, line = "C" if factory < 0 else f"F{factory + 1}", grab.pattern_line_dest + 1
        if grab.num_to_pattern_line or not line:
            moves[f"{source} {COLOURS[grab.tile_type]}->{line or 'floor'}"] = move
    return moves


def require_same(what: str, ours: Any, theirs: Any) -> None:
    if ours != theirs:
        sys.exit(f"The rules disagree on {what}: we have {ours}, and they have {theirs}")


def compare(ours: dict[str, Any], theirs: Any) -> None:
    require_same("the factories", ours["factories"], [*map(tiles_of, theirs.factories)])
    require_same("the centre", ours["center"], tiles_of(theirs.centre_pool))
    fallen = [tile for player in theirs.players for tile in player.floor_tiles]
    require_same("the lid", ours["lid"], counts_of(theirs.bag_used + fallen))
    for own, other in zip(ours["players"], theirs.players, strict=True):
        lines = zip(other.lines_tile, other.lines_number, strict=True)
        lines = [{"color": COLOURS[tile], "count": n} if n else {} for tile, n in lines]
        wall = [[cell != "." for cell in row] for row in own["wall"]]
        require_same("a wall", wall, other.grid_state.tolist())
        require_same("the lines", own["lines"], lines)
        require_same("a floor", own["floor"], sum(other.floor))
        require_same("a score", own["score"], other.score)


def with_their_deal(position: Any, theirs: Any, seen: Counter[str]) -> Any:
    factories = [*map(tiles_of, theirs.factories)]
    own_deal = GAME.dump(GAME.chance(position, 0, 0))["factories"]
    require_same("the size of a deal", [*map(len, own_deal)], [*map(len, factories)])
    seen["short deals"] += len(factories[-1]) < 4
    dealt = {"factories": factories, "bag": counts_of(theirs.bag)}
    return GAME.parse(GAME.dump(position) | dealt | {"lid": counts_of(theirs.bag_used)})


def play_game(model: Any, seats: int, rng: random.Random, seen: Counter[str]) -> None:
    """Most moves keep as many tiles off the floor as they can, which makes tiles run short."""
    theirs, position = model.GameState(seats), GAME.with_seats(seats).initial()
    theirs.first_player = 0
    for player in theirs.players:
        player.player_trace.StartRound()
    for _ in range(MOST_ROUNDS):
        position, seat = with_their_deal(position, theirs, seen), theirs.first_player
        while theirs.TilesRemaining():
            compare(GAME.dump(position), theirs)
            moves = their_moves(theirs, seat)
            require_same("whose turn it is", GAME.to_move(position), seat)
            require_same("the legal moves", set(GAME.moves(position)), set(moves))
            names = rng.sample(sorted(moves), min(len(moves), rng.choice([1, 8, 8, 8])))
            name = min(names, key=lambda name: moves[name][2].num_to_floor_line)
            theirs.ExecuteMove(seat, moves[name])
            position, seat = GAME.play(position, name), (seat + 1) % seats
            seen["turns"] += 1
        theirs.ExecuteEndOfRound()
        if is_over := any(player.GetCompletedRows() for player in theirs.players):
            for player in theirs.players:
                player.EndOfGameScore()
        compare(GAME.dump(position), theirs)
        require_same("the game's end", GAME.dump(position)["gameOver"], is_over)
        if is_over:
            seen["finished games"] += 1
            return
        if not theirs.first_player_taken:  # it has no rule for this
            theirs.next_first_player = theirs.first_player
        theirs.SetupNewRound()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", nargs="?", help="a folder with its model.py")
    parser.add_argument("--games", type=int, default=100, help="for each number of players")
    arguments = parser.parse_args()
    if arguments.checkout is None:
        return print("Skipped: name a checkout of michelleblom/AZUL.")
    sys.path.insert(0, arguments.checkout)
    try:
        model = importlib.import_module("model")
    except ImportError as error:
        raise UserError(f"{arguments.checkout} is no checkout of it ({error})") from None
    random.seed(0)  # its bag
    for seats in (2, 3, 4):
        rng, seen = random.Random(seats), Counter[str]()
        for _ in range(arguments.games):
            play_game(model, seats, rng, seen)
        print(f"{seats} players agree:", ", ".join(f"{n:,} {what}" for what, n in seen.items()))


if __name__ == "__main__":
    run_script(main)
