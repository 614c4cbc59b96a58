_target_: plyground.engines.backgammon.puretd.PureTd # it takes all of bg_net's settings
net: ${oc.env:PLYGROUND_PURETD,null} # PureTD's .pt file; docs/backgammon-networks.md says where to get it
backend: auto
ply: null # 0 to 4; null is 0, or under a budget as deep as that allows
