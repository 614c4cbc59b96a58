# @package _global_
# A rough first policy, which tells data.guide which calls are worth rolling out:
# python train.py experiment=bridge_guide out=outputs/bridge_guide
defaults:
  - override /model: bridge_policy

seed: 1
data:
  games: 200
  layouts: 16
model:
  hidden: [32, 16]
  perfect_defence: 0.35
trainer:
  batch_size: 256
match: null
