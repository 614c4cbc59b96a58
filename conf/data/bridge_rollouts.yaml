_target_: plyground.engines.bridge.learning.rollouts.CallRollouts
dir: null
games: 2000 # auctions
net: null # the policy that bids the auctions; null is the rules alone
outside_cost: 0.0 # IMPs that this policy gives up to avoid a call that others would misread
tricks: null # a network from train.py model=bridge_tricks; null is the shipped one
layouts: 48 # deals that are bid out from each position
opponent: null # +engine@data.opponent=epbot bids against it, and not against itself
agreed_share: 0.4 # of the turns where a rule, and not the floor, made the call
