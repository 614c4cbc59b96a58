_target_: plyground.engines.bridge.epbot.EPBot
library: ${oc.env:PLYGROUND_EPBOT,null} # the path of libEPBot.so; docs/bridge.md says where to get it
system: two_over_one # or sayc, polish, precision, acol
conventions: {} # changes to that system's card, by EPBot's names: '+baseline.conventions={Landy: true}'
