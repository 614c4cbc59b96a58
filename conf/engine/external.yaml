_target_: plyground.engines.external.External
command: ??? # the program and its arguments: [./engine,--quiet]
plays: null # its game; by default, its opponent's
timeout_s: null # wall time after which it is hung: 120 to start, then 2 + 10 × time_ms, or 60
label: external
