# @package _global_
defaults:
  - /engine@candidate: bg_net
  - /engine@baseline: gnubg
  - _self_

_target_: plyground.workflows.backgammon.plies.Plies
plies: [0, 1, 2] # arena=moves is run at each, on the same decisions
file: null # decisions with known equities; null samples some and has GNUBG judge them
games: null # to draw decisions from: 200, or all of the file's
judge_ply: null # without a file; null is 2
