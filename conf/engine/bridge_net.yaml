defaults:
  - bridge_natural
  - _self_

_target_: plyground.engines.bridge.net.NetBidder
net: null # a network from train.py model=bridge_policy; null is the shipped one
margin: 0.3 # the IMPs that another call must promise before it replaces the rules' call
architecture: null # for a network with a module of your own: the same model.architecture
