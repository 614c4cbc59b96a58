"""Bridge: how many boards the card network plays in a second, all four hands of each.

Times are CPU time on one core. Usage: python benchmarks/bridge_cards.py [boards]
"""

import sys
import time

from plyground.engines.bridge.card_game import BridgeWithCards
from plyground.engines.bridge.cardplay.network import CardNetwork, open_card_network
from plyground.engines.bridge.cardplay.single_dummy import ToPlay, play_out
from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.laws.play import Play
from plyground.engines.bridge.laws.state import State
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.net import NetBidder
from plyground.engines.interface import Budget

GAME, PAIR = BridgeWithCards(), NaturalBidder().start()


def contracts(seed, count):
    """Their auctions have not been read yet, so the reading is timed too."""
    boards = [SeededBoards(seed).board(number) for number in range(1, count + 1)]
    bid = zip(boards, PAIR.bid_against(PAIR, boards), strict=True)
    return [ToPlay(board.deal, made, [PAIR] * 2) for board, (made, _) in bid if made.contract]


def card_by_card(player, boards):
    for deal, auction, _ in boards:
        position = State(deal, auction, Play(auction.contract))
        while not position.is_over:
            [choice] = player.analyze(GAME.seen(position, position.to_move), Budget()).choices
            position = GAME.play(position, choice.move)


def main(size=500):
    network, player = CardNetwork(open_card_network(None)), NetBidder(layouts=0).start()
    ways = {
        "together": (lambda boards: play_out(network, boards), size),
        "a card at a time, as an engine": (lambda boards: card_by_card(player, boards), size // 5),
    }
    for seed, (name, (play, count)) in enumerate(ways.items(), 1):
        play(contracts(0, 4))  # loads the compiled code
        boards, began = contracts(seed, count), time.process_time()
        play(boards)
        print(f"{name:32}{len(boards) / (time.process_time() - began):6,.0f} boards a second")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
