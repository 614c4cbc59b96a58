# @package _global_
defaults:
  - /data: azul_positions
  - /engine@match.candidate: azul_net
  - /engine@match.baseline: azul_classic
  - _self_

model:
  _target_: plyground.models.margin.MarginModel
  game:
    _target_: plyground.engines.azul.game.Azul
  features: scored # or raw, bag, outlook
  hidden: [128, 32]
  value_mix: 0.5 # 1: the search value alone; 0: the outcome alone
  outcome: margin # or winner
  lr: 0.008
  final_lr_ratio: 0.02
  weight_decay: 0.1
  init: null # a network to fine-tune
  int8: false # true ends the training by fitting int8 layers, which are faster on the CPU
  architecture: null # a partial of your own nn.Module
  loss: null # in place of the squared error: +model.loss._target_=torch.nn.HuberLoss

match: # match=null skips it
  _target_: plyground.arenas.elo.EloArena
  pairs: 200
  nodes: ${unless:${.time_ms},20000}
  time_ms: null
