_target_: plyground.engines.external.External
command: ??? # the program and its arguments: [./engine,--quiet]
plays: ${oc.select:game,null} # by default, its opponent's game
timeout_s: null # wall time after which it is hung: 120 to start, then 2 + 10 × time_ms, or 60
label: external
protocol: json # or gtp, ugi, uci
options: {} # for those three, such as +baseline.options.Hash=64
