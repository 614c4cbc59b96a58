_target_: plyground.engines.backgammon.puretd.PureTdLabels
dir: null # for train: a folder of shards; null generates them in the run folder
games: 10000
file: ${oc.env:PLYGROUND_PURETD,null} # PureTD's .pt file; docs/backgammon-networks.md says where to get it
net: null # the network that plays the games; null is PureTD too
backend: auto
ply: 0 # of the labels
siblings: 4 # the moves in a group
explore: 0.1 # the chance that a game follows any move of the group
