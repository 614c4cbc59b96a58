_target_: plyground.engines.backgammon.engine.BgNet
net: null # the shipped network; or a network file, or PureTD's .pt
backend: auto
architecture: null # for a net that was trained with a module of your own
search: auto # host, or device: all of it on the GPU (docs/gpu.md)
ply: null # 0 to 4; null is 0, or under a budget as deep as that allows
cubeful: true # false ignores a position's cube and score
keep: 8 # the moves searched beyond ply 0, halved at each further ply; null for all
margin: 0.16 # how far behind the best they may be; null for any
narrowing: 4 # divides margin at each further ply
reply_keep: 1 # keep, for the turns below the root
picker: auto # the tiny network that shortlists moves below the root: a file, or null for none
picker_keep: 2 # the most moves on its shortlist
picker_margin: 0.04 # how far behind its best they may be
threads: null # for one position's search; null is every core in analysis, and 1 elsewhere
doubles: joint # or greedy: two checker moves and then two more
batch: null # the games searched at once; null is 1 on the CPU, 256 on a GPU, 4096 with search=device
