_target_: plyground.engines.openspiel.selfplay.OpenSpielSelfPlay
plays:
  _target_: plyground.engines.openspiel.game.OpenSpielGame
  name: ${game}
dir: null
games: null # a generation; by default, as many as make `work`
work: 2000000 # roughly the positions to evaluate
net: null # without one, only what the search can prove guides the moves
backend: auto
nodes: 28 # a move
temperature: 0.1 # how freely it strays from the best move
random_moves: 0.05
td_lambda: 0.8 # 0: a played position takes the next search's value; 1: the game's end
policy: false # begin with rows for a policy head, in a game without chance
opening_moves: 10 # a game begins with up to so many random moves, which give no rows
searched_rows: with_chance # or always, never: rows for the positions that a search expanded
symmetries: true # repeat each row in the board's reflections and rotations that the game allows
keep_tree: true # a search adds to the tree below the move just played
