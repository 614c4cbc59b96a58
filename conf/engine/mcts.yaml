_target_: plyground.engines.search.compiled.Mcts
plays:
  _target_: plyground.engines.games.game_named
  name: ${game}
exploration: 1.0 # UCT's constant, where a win counts 1 and a loss 0
