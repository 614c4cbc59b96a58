_target_: plyground.engines.backgammon.engine.BgNet
net: null # the shipped network
backend: auto
ply: null # 0 to 3; null is 0, or under a budget as deep as that allows
keep: 8 # the moves searched beyond ply 0, halved at each further ply; null for all
margin: 0.16 # how far behind the best they may be, halved likewise; null for any
reply_keep: 1 # keep, for the turns below the root
doubles: joint # or greedy: two checker moves and then two more
batch: null # the games searched at once; null is 1 on the CPU, 256 on other back ends
