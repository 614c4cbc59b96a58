_target_: plyground.engines.azul.engines.AzulNet
net: null # the shipped network
round_end_net: auto # for the positions between rounds; a file, or null. auto: see docs/azul-networks.md
features_from: null # a subclass of Azul, for a net with features of your own
architecture: null # for a net that was trained with a module of your own
backend: auto # or cpu, torch, triton
batch: null # games searched at once: 256 for torch and triton, otherwise 1
depth: null # the most moves to look ahead
table_mb: 4
threads: null # for one position; by default every core in analysis, and one in matches
search: # 0 or false turns one off; with a depth all are off
  unfinished: false # use a better move from an iteration that the budget cut short
  reduction: 0.8 # late moves lose this many plies, times ln depth and ln their number
  futility: 0.7 # near the leaves, trust an evaluation this many points a ply outside the window
  deals: 1000 # the most next deals on which a solved round's best moves are played out
inference: incremental # or plain: each leaf afresh, in ordinary loops
