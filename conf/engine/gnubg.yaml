_target_: plyground.engines.backgammon.gnubg.Gnubg
ply: 0
