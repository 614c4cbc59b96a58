_target_: plyground.engines.search.tree.TreeSelfPlay
plays:
  _target_: kalah.game.Kalah
games: 300 # a generation
nodes: 40 # a move
net: null
backend: auto
temperature: 0.1
random_moves: 0.05
td_lambda: 0.8
