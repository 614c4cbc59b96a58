_target_: plyground.engines.backgammon.sage.Sage
ply: 0 # 0 to 3, as GNU Backgammon counts
