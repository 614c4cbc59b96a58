# @package _global_
# A first network for the ends of rounds, from fresh weights. After experiment=azul_shipped:
#   python train.py experiment=azul_round_end_first out=outputs/azul_round_end_first
defaults:
  - override /model: azul_round_end

seed: 3
data:
  games: 40000
  nodes: 400
  td_lambda: 0.7
  engine: { net: outputs/azul_shipped/net.safetensors }
model:
  hidden: [256, 32]
trainer:
  max_epochs: 4
selfplay:
  generations: 4
match: null
