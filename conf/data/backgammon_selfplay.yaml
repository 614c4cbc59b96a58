_target_: plyground.engines.backgammon.sources.SelfPlay
dir: null # for train: a folder of shards, in place of the replay buffer
games: 60000
net: null # for gendata: the shipped network; train plays with its own weights
backend: auto
search: auto # host, or device: all of it on the GPU (docs/gpu.md)
td_lambda: 0.5
refresh_games: 500 # for train: the games played with one copy of the weights
buffer_games: 4000 # for train: the latest games, from which batches are drawn
reuse: 1.0 # for train: how often a row is drawn, on average
