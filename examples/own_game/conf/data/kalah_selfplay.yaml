_target_: plyground.engines.tree.TreeSelfPlay
plays:
  _target_: kalah.game.Kalah
games: 300 # a generation
nodes: 40 # a move
net: null
