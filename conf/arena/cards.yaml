# @package _global_
defaults:
  - /engine@candidate: bridge_net
  - /engine@baseline: null # an opponent: each declares every contract while the other defends
  - _self_

_target_: plyground.arenas.bridge.arena.CardsArena
file: null # boards with their auctions and play: JSON lines, PBN or LIN; null deals and bids some
boards: null # all of the file's, or 200
measures: null # of lead, declarer, defence, play_out and perfect_play; null suits file and baseline
nodes: null # of the solver, a card
time_ms: null # a card, of the engine's own CPU time
sprt: # against a baseline; off until elo0 and elo1 are set
  elo0: null
  elo1: null
  alpha: 0.05
  beta: 0.05
  bounds: normalized # or points, for IMPs a board
