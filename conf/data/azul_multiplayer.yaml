_target_: plyground.engines.azul.multiplayer_source.AzulMultiplayerGames
dir: null # for train: a folder of shards; null generates them in the run folder
games: 4000 # a generation
net: null # the network that plays; null takes the most points at once
players: [3, 4] # each game draws one of these
explore: 0.8 # the chance that one move of a round is played at random
td_lambda: 0.9 # the weight in a row's value of the next position's
