defaults:
  - /engine@engine: azul_net
  - _self_

_target_: plyground.engines.azul.round_end_source.AzulRoundEnds
dir: null # for train: a folder of shards; null generates them in the run folder
games: 100000
nodes: 200
explore: 0.35 # the chance that a game goes on from another end of a round than the one played
td_lambda: 0.5 # the weight in a row's value of the next round's
engine:
  table_mb: 1 # it is cleared for each game
