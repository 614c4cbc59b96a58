_target_: plyground.engines.azul.engines.AzulClassic
depth: null # the most moves to look ahead
table_mb: 4
threads: null # for one position; by default every core in analysis, and one in matches
search: # 0 or false turns one off; with a depth all are off
  unfinished: false # use a better move from an iteration that the budget cut short
  reduction: 0.8 # late moves lose this many plies, times ln depth and ln their number
  futility: 0.7 # near the leaves, trust an evaluation this many points a ply outside the window
  deals: 1000 # the most next deals on which a solved round's best moves are played out
weights: # hundredths of a point
  line_promise: 64
  unfinished_line: -136
  missing_tile: -29
  wall_neighbours: -18
  open_points: 50
  row_of_4: 46
  column_of_3: -17
  column_of_4: -9
  colour_of_3: 6
  colour_of_4: 56
  token: 116
  lead_near_end: -1
  excess_tile: -72
  fillable_line: 43
  on_move: 2
