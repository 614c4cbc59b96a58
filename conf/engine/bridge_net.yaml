defaults:
  - bridge_natural
  - _self_

_target_: plyground.engines.bridge.net.NetBidder
net: null # a network from train.py model=bridge_policy; null is the shipped one
margin: 0.05 # the IMPs that another call must promise before it replaces the rules' call
outside_cost: 1.75 # the IMPs that it gives up to avoid a call that others would misread
listener_net: null # a network from train.py model=bridge_listener; null is the shipped one
architecture: null # for a network with a module of your own: the same model.architecture
card_net: null # a network from train.py model=bridge_cards; null is the shipped one
layouts: 64 # deals sampled to choose a card or to rank calls; 0 is the networks alone
