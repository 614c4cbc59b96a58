_target_: plyground.engines.backgammon.rollout.BgRollout
games: 1296 # for each candidate, unless it is stopped early
candidates: null # the moves rolled out; null is top, and at least 4
include: [] # moves that are rolled out too, however they rank: ['24/20 13/10']
truncate: null # the turns after which a game takes the network's value; null plays to the end
stop_z: 4.0 # a candidate stops when it is so many standard errors behind; null for never
ply: 0 # of the moves and cube decisions in the games
cubeful: true # false ignores a position's cube and score
net: null # this and the rest are as for bg_net
picker: auto
backend: auto
search: auto
