# @package _global_
defaults:
  - /engine@candidate: azul_net
  - /engine@baseline: azul_classic
  - _self_

_target_: plyground.arenas.elo.EloArena
pairs: 200 # the length of the match, or the cap of an SPRT
nodes: null # a move; with neither limit each engine uses its own, 20,000 nodes for Azul
time_ms: null # a move, of the engine's own CPU time
tc: null # a game clock instead: 10+0.1 is seconds a game and a move
candidate_budget: {nodes: null, time_ms: null, tc: null} # if set, replaces the three above for it
baseline_budget: {nodes: null, time_ms: null, tc: null}
players: null # the seats, if the game allows several numbers; the baseline has all but one
max_moves: 2000 # a longer game is a draw
opening_moves: null # random moves that begin a pair; by default enough to make it new
book: null # a file with one opening position a line, in the game's JSON form
candidate_ref: null # a git revision, whose code that side plays with
baseline_ref: null
build: [] # a command to run in each revision's checkout first: [make,engine]
sprt: # on when elo0 and elo1 are set
  elo0: null
  elo1: null
  alpha: 0.05
  beta: 0.05
  bounds: normalized # or logistic
