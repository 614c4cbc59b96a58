_target_: plyground.engines.backgammon.expert.BgExpert
margin: 0.03 # the moves that a 2-ply search puts this near its best are rolled out
games: 360 # for each of them, unless it is stopped early
truncate: 7 # the turns after which a game takes the network's value; null plays to the end
cubeful: true # this and the rest are as for bg_net
net: null
picker: auto
