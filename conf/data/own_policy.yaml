_target_: plyground.engines.search.tree.TreeSelfPlay
plays:
  _target_: plyground.engines.games.game_named
  name: ${game}
dir: null
games: 500 # a generation
net: null # without one, rollouts and proofs guide the moves
backend: auto
policy: true
nodes: 48 # a move
temperature: 0.1 # how freely it strays from the best move
random_moves: 0.05
td_lambda: 0.8 # 0: a played position takes the next search's value; 1: the game's end
opening_moves: null # a game begins with up to so many random moves: 10, or 0 with hidden cards
symmetries: true # repeat each row in the game's symmetries
rule: gumbel # or puct
rollouts: auto # their weight in a value; auto: without a net, or a weak one with hidden cards
fast_share: 0.0 # playout caps: this share of the moves get fast_nodes, and give no row
fast_nodes: 8
