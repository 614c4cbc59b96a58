# @package _global_
# A policy of the shipped one's size, which learns from auctions that the policy in data.net bids:
#   python train.py experiment=bridge_large data.net=NET
defaults:
  - override /model: bridge_policy
  - override /optimizer: soap

data:
  net: ${required:data.net}
  outside_cost: 1.5
  games: 9600
  layouts: 96
model:
  hidden: [256, 64, 32]
  perfect_defence: 0.1
  lr: 0.003
  weight_decay: 0.1
trainer:
  max_epochs: 5
  batch_size: 2048
