# @package _global_
defaults:
  - azul_128x32
  - _self_

model:
  hidden: [32, 16]
