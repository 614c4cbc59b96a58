_target_: plyground.engines.search.random_player.RandomEngine
plays:
  _target_: plyground.engines.games.game_named
  name: ${game}
