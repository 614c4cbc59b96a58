# @package _global_
# The classic weights, from those that tusk80/azul-engine publishes:
# python tune.py experiment=azul_classic_spsa
seed: 1
nodes: 1000
iterations: 400
engine:
  search: { unfinished: true }
  weights:
    line_promise: 60
    unfinished_line: -151
    missing_tile: -23
    wall_neighbours: -34
    open_points: 36
    row_of_4: 50
    column_of_3: -6
    column_of_4: -32
    colour_of_3: 19
    colour_of_4: 55
    token: 91
    lead_near_end: -6
    excess_tile: -90
    fillable_line: 17
    on_move: -2
