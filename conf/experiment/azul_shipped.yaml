# @package _global_
# A single network with the bag features, which plays the first games for the shipped ones.
# After experiment=azul_first: python train.py experiment=azul_shipped out=outputs/azul_shipped
defaults:
  - override /model: azul_64x16
  - override /data: azul_selfplay
  - override /trainer: scratch

seed: 2
data:
  engine: &engine { search: { unfinished: true } }
model:
  init: outputs/azul_first/net.safetensors
trainer:
  max_epochs: 8
  threads: 1
selfplay:
  generations: 8
  gate: { candidate: *engine, baseline: *engine }
match:
  pairs: 300
  nodes: 2000
  candidate: *engine
  baseline: *engine
