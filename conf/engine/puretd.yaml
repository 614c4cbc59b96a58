defaults:
  - bg_net
  - _self_

_target_: plyground.engines.backgammon.puretd.PureTd
net: ${oc.env:PLYGROUND_PURETD,null} # PureTD's .pt file; docs/backgammon-networks.md says where to get it
picker: null
