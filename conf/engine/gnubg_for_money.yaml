# The default baseline of arena=money: gnubg, which has no cube, or gnubg_cli under cube=true.
_target_: plyground.engines.backgammon.${if:${oc.select:cube,false},gnubg_cli.GnubgCli,gnubg.Gnubg}
ply: 0
