_target_: plyground.engines.openspiel.selfplay.OpenSpielSelfPlay
plays:
  _target_: plyground.engines.openspiel.game.OpenSpielGame
  name: ${game}
dir: null
games: null # a generation; by default, as many as make `work`
work: 2000000 # roughly the positions to evaluate
net: null # without one, rollouts and proofs guide the moves
backend: auto
policy: true # false: a network that gives a value alone, for two seats and nothing hidden
nodes: 24 # a move
temperature: 0.1 # how freely it strays from the best move
random_moves: 0.05
td_lambda: 0.8 # 0: a played position takes the next search's value; 1: the game's end
opening_moves: null # a game begins with up to so many random moves: 10, or 0 with hidden cards
symmetries: true # repeat each row in the board's reflections and rotations that the game allows
# With a policy head:
rule: gumbel # or puct
rollouts: auto # their weight in a value; auto: without a net, or a weak one with hidden cards
fast_share: 0.0 # playout caps: this share of the moves get fast_nodes, and give no row
fast_nodes: 8
# Without one:
searched_rows: with_chance # or always, never: rows for the positions that a search expanded
keep_tree: true # a search adds to the tree below the move just played
