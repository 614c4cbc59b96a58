# @package _global_
defaults:
  - /engine@candidate: bg_net
  - _self_

_target_: plyground.arenas.backgammon.doubles.DoublesArena
games: 1500
gnubg_ply: 0 # the opponent's
judge_ply: 2
max_moves: 2000 # a game is stopped after so many turns, and scores 0
play_joint: false # which arm the game follows
