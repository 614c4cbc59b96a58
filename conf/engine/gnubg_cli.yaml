_target_: plyground.engines.backgammon.gnubg_cli.GnubgCli
ply: 2 # 0 to 4
program: gnubg # a name on the PATH or in /usr/games, or a path
