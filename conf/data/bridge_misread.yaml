defaults:
  - /engine@listener: epbot
  - _self_

_target_: plyground.engines.bridge.learning.misread_calls.MisreadCalls
dir: null
games: 12000 # deals, each bid at two tables
net: null # the policy that bids them; null is the shipped one
