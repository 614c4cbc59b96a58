_target_: plyground.engines.search.compiled.CompiledNet
label: kalah_net
plays:
  _target_: kalah.game.Kalah
net: null
depth: null
table_mb: 4
threads: null
search:
  reduction: 0.8
  futility: 0.1
