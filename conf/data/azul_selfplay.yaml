defaults:
  - /engine@engine: azul_net
  - _self_

_target_: plyground.engines.azul.sources.AzulPositions
dir: null
games: 15000 # a generation
nodes: 1000
random_moves: 0.05
td_lambda: 0.9 # the weight in a row's search value of the next position's
outlook: false # for model.features=outlook: a round-end network's values stand
