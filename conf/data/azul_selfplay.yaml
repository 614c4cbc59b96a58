defaults:
  - /engine@engine: azul_net
  - _self_

_target_: plyground.engines.azul.positions.AzulPositions
dir: null
games: 10000 # a generation
nodes: 5000
random_moves: 0.05
