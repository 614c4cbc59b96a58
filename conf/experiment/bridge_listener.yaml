# @package _global_
# The shipped policy's last step. docs/bridge-net.md has the commands before it.
defaults:
  - /engine@data.listener: epbot
  - override /model: bridge_policy
  - override /optimizer: soap

seed: 3
data:
  games: 1500
  layouts: 96
  net: ${model.init}
model:
  init: ${required:model.init} # the policy of bridge_selfplay
  perfect_defence: 0.1
  outside_cost: 1.0
  lr: 0.0006
  weight_decay: 0.2
trainer:
  max_epochs: 2
  batch_size: 1024
match: null
