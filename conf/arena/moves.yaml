# @package _global_
defaults:
  - /engine@candidate: bg_net
  - /engine@baseline: null # a second engine, for the paired difference
  - _self_

_target_: plyground.arenas.moves.MovesArena
file: null # positions with known answers; for backgammon, null has GNUBG sample and judge some
games: null # to draw decisions from: 200, or all of the file's
judge_ply: null # without a file; null is 2
nodes: null # a move; with neither limit each engine searches to its ply
time_ms: null # a move, of the engine's own CPU time
