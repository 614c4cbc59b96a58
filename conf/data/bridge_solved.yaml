_target_: plyground.engines.bridge.learning.tricks.SolvedDeals
dir: null
games: 10500 # deals, each solved in one contract
