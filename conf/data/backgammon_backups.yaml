_target_: plyground.engines.backgammon.sources.Backups
dir: null # for train: a folder of shards; null generates them in the run folder
games: 4000
net: null # the shipped network
backend: auto
search: auto # host, or device: all of it on the GPU (docs/gpu.md)
ply: 1 # of the labels; it plays at 0
siblings: 4 # the moves in a group
explore: 0.1 # the chance that a game follows any move of the group
