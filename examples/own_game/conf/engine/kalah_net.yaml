_target_: plyground.engines.search.tree.TreeNet
label: kalah_net
plays:
  _target_: kalah.game.Kalah
net: null
backend: auto
batch: null
exploration: 0.4
