# @package _global_
defaults:
  - /engine@candidate: bridge_natural
  - /engine@baseline: bridge_natural
  - /engine@reference: epbot
  - _self_

_target_: plyground.arenas.bidding.knob_sweep.KnobSweep
knob: notrump_min # any of the candidate's knobs
values: [14, 15, 16]
boards: 2000 # for each value; under a filter, how many are kept
confirm_boards: null # fresh boards for the best value; null is as many as boards
harness: seat_swap # or reference: each arm sits North-South against the reference
where: null # a condition on the deals, such as "hcp(north) >= 15"
scoring: imps # or matchpoints
dealer: null # N, E, S or W; null rotates
vulnerability: null # None, NS, EW or All; null rotates
filter: null # keep only deals on which some value can fire; null does so for rare knobs
advertise: true # the opponents are told our conventions
