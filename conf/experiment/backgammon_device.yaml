# @package _global_
# From random weights by self-play alone, all on one GPU, for ten minutes at most:
#   python train.py experiment=backgammon_device
# It has not run on a GPU, so `games` is an estimate. docs/gpu.md says how to fit it to yours.
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_selfplay
  - override /engine@match.baseline: bg_net

workers: 1
datamodule:
  _target_: plyground.datamodules.backgammon.device_replay.DeviceReplayDataModule
  _partial_: true
data:
  search: device
  games: 6000000
  refresh_games: 8000
  buffer_games: 64000
model:
  hidden: [512, 256, 128]
  lr: 0.002
  sparsity: 0.002
trainer:
  max_epochs: 20
  batch_size: 8192
  max_time: { minutes: 10 }
match:
  pairs: 4000
  candidate: { search: "${data.search}" }
  baseline: { search: "${data.search}" }
