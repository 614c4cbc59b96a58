_target_: plyground.engines.search.compiled.CompiledNet
label: own_net
plays:
  _target_: plyground.engines.games.game_named
  name: ${game}
net: null # must be set: train one with model=own_game
backend: auto
architecture: null # for a network with a module of your own
depth: null # the most moves to look ahead
table_mb: 4
threads: null # for one position; by default every core in analysis, and one in matches
search: # 0 turns one off
  reduction: 0.8 # late moves lose this many plies, times ln depth and ln their number
  futility: 0.1 # near the leaves, trust an evaluation this share of max_points a ply outside the window
