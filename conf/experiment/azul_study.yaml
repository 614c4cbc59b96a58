# @package _global_
# What features, targets, sizes and inference are worth: python train.py experiment=azul_study
defaults:
  - override /model: azul_64x16
  - override /trainer: scratch

seed: 3
_target_: plyground.workflows.study.Study
data:
  games: 29000 # 1.5 million positions
  nodes: 2000
trainer:
  threads: 1
match:
  pairs: 500
  nodes: 2000
  candidate: &engine { search: { deals: 0 } } # halves the time that the timed matches take
  baseline: *engine
arms:
  net_64x16: {}
  raw_features: { features: raw }
  bag_features: { features: bag }
  search_value_alone: { value_mix: 1 }
  margin_alone: { value_mix: 0 }
  winner_alone: { value_mix: 0, outcome: winner }
  net_32x16: { hidden: [32, 16] }
  net_128x32: { hidden: [128, 32] }
  timed_32x16: { hidden: [32, 16], time_ms: 40, pairs: 250 }
  timed_64x16: { time_ms: 40, pairs: 250 }
  timed_128x32: { hidden: [128, 32], time_ms: 40, pairs: 250 }
  timed_64x16_plain: { inference: plain, time_ms: 40, pairs: 250 }
