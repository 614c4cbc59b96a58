# @package _global_
defaults:
  - /engine@candidate: azul_net
  - /engine@baseline: azul_classic
  - _self_

_target_: plyground.arenas.tournament.Tournament
nets: [] # network files or run folders; the candidate enters once with each network
engines: {} # further entrants: +engine@engines.NAME=azul_random
schedule: round_robin # or gauntlet: everybody against the baseline alone
pairs: 50 # for each pairing
nodes: null
time_ms: null
tc: null # a game clock instead: 10+0.1 is seconds a game and a move
max_moves: 2000
opening_moves: null # random moves that begin a pair; by default enough to make it new
book: null # a file with one opening position a line, in the game's JSON form
