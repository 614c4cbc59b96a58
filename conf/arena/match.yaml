# @package _global_
defaults:
  - /engine@candidate: bg_net
  - /engine@baseline: gnubg_cli
  - _self_

_target_: plyground.arenas.backgammon.match_play.MatchArena
length: 7 # points, with the Crawford rule
variation: backgammon # or nackgammon
pairs: 100 # of matches
nodes: null # a move; with neither limit each engine searches to its ply
time_ms: null # a move, of the engine's own CPU time
tc: null # a clock instead: 120+0.1 is seconds a match and a move
candidate_budget: {nodes: null, time_ms: null, tc: null} # if set, replaces the three above for it
baseline_budget: {nodes: null, time_ms: null, tc: null}
max_moves: 20000 # a longer match counts as half a win
luck_ply: 0 # 1 costs about 0.6 s a pair of games, and narrows the interval
mat: false # also write each match to matches/
candidate_ref: null # a git revision, whose code that side plays with
baseline_ref: null
build: [] # a command to run in each revision's checkout first: [make,engine]
sprt: # on when elo0 and elo1 are set
  elo0: null
  elo1: null
  alpha: 0.05
  beta: 0.05
  bounds: normalized # or logistic
