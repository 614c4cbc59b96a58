# @package _global_
defaults:
  - /engine@engine: bridge_natural
  - _self_

_target_: plyground.arenas.bidding.matrix.MethodMatrix
# A method is natural, conventions with + between them, or knobs: {landy: true, landy_min: 7}
rows: [natural, landy, dont, cappelletti] # North-South's defences to 1NT
columns: [natural, lebensohl, penalty_doubles_of_overcalls] # how East-West meet them
boards: 1000 # under the filter, how many are kept
filter: true # keep only deals on which some cell can differ from the first
where: null # a condition on the deals, such as "hcp(north) >= 15"
scoring: imps # or matchpoints
dealer: null # N, E, S or W; null rotates
vulnerability: null # None, NS, EW or All; null rotates
scorer: ns_score_contract # or ns_score_pd: which payoffs the equilibrium is solved for
