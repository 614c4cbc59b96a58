_target_: plyground.engines.bridge.natural.NaturalBidder
convention_files: [] # your own, such as [landy.py]; see docs/bridge-conventions.md
knobs: # docs/bridge.md has each one's measured result
  drury: false
  jacoby_transfers: true
  leaping_michaels: true
  roman_key_cards: true
  splinters: true
  stayman_4333: false
  unusual_2nt_over_1nt: false
  weak_twos: true
  notrump_min: 15
  notrump_max: 17
