# @package _global_
# Generations of self-play, after a rough first policy. docs/bridge-net.md has both commands.
defaults:
  - override /model: bridge_policy
  - override /optimizer: soap

seed: 2
data:
  games: 800
  layouts: 96
model:
  init: ${required:model.init} # the first policy
  weight_decay: 0.5
trainer:
  max_epochs: 2
  batch_size: 1024
selfplay:
  generations: 4
  buffer: 5
  lr: 0.002
match: null
