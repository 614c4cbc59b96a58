_target_: plyground.engines.search.compiled.CompiledSelfPlay
plays:
  _target_: plyground.engines.games.game_named
  name: ${game}
dir: null
games: 1000 # a generation
net: null # without one, only what the search can prove guides the moves
nodes: 400 # a move
opening_moves: 10 # a game begins with up to so many random moves
random_moves: 0.1
td_lambda: 0.8 # the weight in a row's search value of the next position's
