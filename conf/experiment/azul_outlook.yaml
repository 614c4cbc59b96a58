# @package _global_
# A network like the shipped one for the middle of a round, from the shipped engine's games:
#   python train.py experiment=azul_outlook
defaults:
  - override /model: azul_64x16
  - override /engine@data.engine: azul_net
  - override /optimizer: soap

seed: 6
data:
  games: 55000
  nodes: 1000
  td_lambda: 0.8
  outlook: true
  engine:
    table_mb: 1
model:
  features: outlook
  value_mix: 1.0
  lr: 0.005
  final_lr_ratio: 0.0
  weight_decay: 0.03
trainer:
  max_epochs: 6
match: null
