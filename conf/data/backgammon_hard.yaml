_target_: plyground.engines.backgammon.hard.source.HardPositions
dir: null # for train: a folder of shards, in place of the replay buffer
games: 3000
net: null # for shards: the shipped network; train's replay buffer is played by its own weights
picker: null # a picker for the labelling search, which makes that several times as fast
opening_net: null # takes the place of net in the games from the opening
generated: 0.55 # the share of games that begin from a generated position, not the opening
ply: 1 # of the labels; it plays at 0
td_lambda: 0.8 # what each turn keeps of the surprises after it
siblings: 2 # the moves in a group
explore: 0.1 # the chance that a game follows any move of the group
refresh_games: 500 # for train: the games played with one copy of the weights
buffer_games: 4000 # for train: the latest games, from which batches are drawn
reuse: 1.0 # for train: how often a row is drawn, on average
