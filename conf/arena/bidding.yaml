# @package _global_
defaults:
  - /engine@candidate: bridge_natural
  - /engine@baseline: bridge_natural
  - /engine@reference: epbot
  - _self_

_target_: plyground.arenas.bidding.arena.BiddingArena
harness: seat_swap # or reference: each arm sits North-South against the reference
boards: 2000 # under a filter, how many are kept
deals: null # a PBN or LIN file, played whole and unfiltered in place of boards
where: null # a condition on the deals, such as "hcp(north) >= 15"
scoring: imps # or matchpoints
dealer: null # N, E, S or W; null rotates, or follows the file
vulnerability: null # None, NS, EW or All; null rotates, or follows the file
filter: null # keep only deals on which the knob can fire; null does so for rare knobs
advertise: true # the opponents are told our conventions
scorer: ns_score_contract # ns_score_pd ranks the worst boards by it; single_dummy plays the cards out; single_dummy_leads leads blind
worst: 10 # boards shown in the report and written to worst_boards.pbn
sprt: # off until elo0 and elo1 are set; boards is then the most that are played
  elo0: null
  elo1: null
  alpha: 0.05
  beta: 0.05
  bounds: normalized # or points, for IMPs a board
