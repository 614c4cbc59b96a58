# @package _global_
defaults:
  - /engine@candidate: bg_net
  - /engine@baseline: gnubg_for_money
  - _self_

_target_: plyground.arenas.backgammon.money.MoneyArena
pairs: 500
cube: false
jacoby: false # with the cube: a gammon counts only once it has been turned
beavers: false # with the cube: beavers and raccoons
variation: backgammon # or nackgammon
cube_limit: 1024
nodes: null # a move; with neither limit each engine searches to its ply
time_ms: null # a move, of the engine's own CPU time
tc: null # a game clock instead: 10+0.1 is seconds a game and a move
candidate_budget: {nodes: null, time_ms: null, tc: null} # if set, replaces the three above for it
baseline_budget: {nodes: null, time_ms: null, tc: null}
max_moves: 2000 # a longer game scores 0
luck: auto # whose values measure it: gnubg (no cube) or bg_net (the shipped net)
luck_ply: 0 # 1 costs about 0.6 s a pair of games, and narrows the interval
mat: false # also write games.mat
candidate_ref: null # a git revision, whose code that side plays with
baseline_ref: null
build: [] # a command to run in each revision's checkout first: [make,engine]
sprt: # on when elo0 and elo1 are set
  elo0: null
  elo1: null
  alpha: 0.05
  beta: 0.05
  bounds: normalized # or points (a game)
