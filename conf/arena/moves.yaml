# @package _global_
defaults:
  - /engine@candidate: bg_net
  - /engine@baseline: null # a second engine, for the paired difference
  - /engine@judge: null # without a file; null is the engines themselves, or for backgammon GNUBG
  - _self_

_target_: plyground.arenas.moves.MovesArena
file: null # positions with known answers; null draws some from fresh games, and judges them
games: null # to draw decisions from: 200, or all of the file's
judge_factor: 20 # the judge's budget, as a multiple of the engines'
judge_ply: null # of GNUBG, as backgammon's judge; null is 2
nodes: null # a move; with neither limit each engine searches to its ply
time_ms: null # a move, of the engine's own CPU time
