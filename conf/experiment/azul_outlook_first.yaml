# @package _global_
# A first network with the outlook features, from fresh weights. After experiment=azul_round_end_first:
#   python train.py experiment=azul_outlook_first out=outputs/azul_outlook_first
defaults:
  - override /model: azul_64x16
  - override /engine@data.engine: azul_net
  - override /optimizer: soap

seed: 4
data:
  games: 25000
  nodes: 1000
  td_lambda: 0.8
  outlook: true
  engine:
    net: outputs/azul_shipped/net.safetensors
    round_end_net: outputs/azul_round_end_first/net.safetensors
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
