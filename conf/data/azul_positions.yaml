defaults:
  - /engine@engine: azul_classic
  - _self_

_target_: plyground.engines.azul.sources.AzulPositions
dir: null # for train: a folder of shards; null generates them in the run folder
games: 20000
nodes: 5000
random_moves: 0.05
td_lambda: 0.0 # the weight in a row's search value of the next position's
outlook: false # for model.features=outlook: a round-end network's values stand
