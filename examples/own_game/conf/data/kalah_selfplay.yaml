_target_: plyground.engines.search.compiled.CompiledSelfPlay
plays:
  _target_: kalah.game.Kalah
games: 1000 # a generation
nodes: 300 # a move
net: null
opening_moves: 8
random_moves: 0.1
td_lambda: 0.8
