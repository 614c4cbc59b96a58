_target_: plyground.engines.openspiel.policy_games.PolicyGames
plays:
  _target_: plyground.engines.openspiel.game.OpenSpielGame
  name: ${game}
games: null # by default, as many as make `work`
work: 12000000 # roughly the moves to play
td_lambda: 0.9 # 0: a position takes the value of its mover's next one; 1: the game's end
refresh_games: 512 # the games played with one copy of the weights
buffer_games: ${.refresh_games} # the latest games, from which batches are drawn
reuse: 1.0 # how often a row is drawn, on average
