_target_: plyground.engines.openspiel.mcts.OpenSpielMcts
plays:
  _target_: plyground.engines.openspiel.game.OpenSpielGame
  name: ${game}
uct_c: 2.0
rollouts: 1 # for each simulation
