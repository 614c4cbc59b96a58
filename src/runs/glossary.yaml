# What reports say of each metric and verdict. A figure is the candidate's unless it says otherwise.
metrics:
  # Matches
  elo: the lead over the baseline; 100 Elo is a score of 64%
  nelo: normalized Elo, the lead in units of its noise; it says how soon a test sees it
  score: the candidate's share of the points; a draw is half
  win_share: the candidate's share of the wins
  los: likelihood of superiority, the chance that the candidate is the stronger
  llr: log-likelihood ratio; the sequential test ends when it crosses a bound
  # Backgammon
  ppg: points won a game
  match_win_rate: the share of matches won
  tightening: how many times narrower pairing and luck adjustment made the interval
  pr: performance rating, 500 × the equity lost a decision; lower is better
  move_error: thousandths of equity lost a checker move
  checker_error: equity lost by checker moves
  cube_error: equity lost by cube decisions; in an arena, thousandths a decision
  error: thousandths of equity lost a decision
  luck: equity gained from the dice, against average rolls
  unlisted_rate: the share of moves that the answers do not list
  concession_per_game: points lost a game by playing doubles in two steps
  concession_per_two_step_turn: the same for each double that is played in two steps
  concession_0ply_per_game: points lost a game, by a 0-ply judge
  concession_0ply_per_two_step_turn: points lost a two-step turn, by a 0-ply judge
  two_step_rate: the share of turns that OpenSpiel splits in two
  disagreement_rate: the share of two-step turns that end on another board
  control_disagreements: one-step turns that ended on another board; it should be 0
  capped_games: games stopped at the limit of moves
  # Decisions
  mistake_rate: the share of positions in which the move is not among the best
  mean_loss: what a move loses against a deeper search's best, in the game's points
  error_rate: the share of moves that a deeper search finds doubtful or worse
  ms_per_move: milliseconds a move
  ms_per_cube: milliseconds a cube decision
  # Bridge
  imps_plain: IMPs won a board, with contracts doubled as at the table
  imps_pd: IMPs won a board against perfect defence, which doubles all that fails
  imps_double_dummy: IMPs won a board if every player sees all hands
  imps_double_dummy_pd: the same against perfect defence
  matchpoints_plain: percentage points over a 50% game, with contracts doubled as at the table
  matchpoints_pd: percentage points over a 50% game against perfect defence
  points_plain: points won a board, with contracts doubled as at the table
  points_pd: points won a board against perfect defence
  fired_rate: the share of boards on which the changed agreement came up
  divergent_rate: the share of boards whose two tables ended differently
  outside_rate: the share of the candidate's bids and doubles whose hand is outside what EPBot takes them to show
  outside_rate_network: the same for only those calls that the network made in place of the rules'
  baseline_outside_rate: the share of the baseline's bids and doubles whose hand is outside what EPBot takes them to show
  baseline_outside_rate_network: the same for only those calls that the network made in place of the rules'
  kept_rate: the share of deals that the filter kept
  confirmed_plain: IMPs a board of the best value, measured again on fresh deals
  confirmed_pd: the same against perfect defence
  value: IMPs a board to the rows when both sides choose their methods best
  imps: IMPs won a board, when each engine declares the contract once
  tricks: tricks won a board, when each engine declares the contract once
  lead_error: double-dummy tricks lost by the opening lead
  declarer_error: double-dummy tricks lost a card as declarer, forced cards included
  defence_error: double-dummy tricks lost a card in defence after the lead, forced cards included
  declaring_loss: tricks lost a board when declaring against perfect defence
  defending_loss: tricks lost a board when defending against a perfect declarer
  tricks_over_double_dummy: the declarer's tricks above double dummy, when it plays all four hands
  over_double_dummy_notrump_partscores: tricks_over_double_dummy in 1NT and 2NT
  over_double_dummy_notrump_games: tricks_over_double_dummy in 3NT to 5NT
  over_double_dummy_suit_partscores: tricks_over_double_dummy in suit part-scores
  over_double_dummy_suit_games: tricks_over_double_dummy in suit games
  over_double_dummy_slams: tricks_over_double_dummy in slams
  ms_per_card: CPU milliseconds a card, forced cards included
  # Training
  val_loss: the training objective on held-out games; lower is better
  val_mse_margin: the mean squared error against the final margin, on held-out games
  val_equity_error: the mean error of equity in points, on held-out games
  val_sibling_error: the mean error of the difference between two moves, in points
  val_value_error: the mean squared error of a value on held-out games, as a share of its usual size squared
  val_entropy: how widely the policy spreads its chances, in nats
  val_trick_error: the mean error of the network's tricks, on held-out deals
  val_exact: the share of held-out deals whose tricks it gets right
  val_tricks_lost: double-dummy tricks lost by its card, in held-out positions whose options differ
  val_gain: IMPs a held-out decision from taking each other call that it prefers
  val_foreseen: the share of held-out calls for which it rightly says whether they are misread
  int8_error: how far int8 layers move the network's value on average, on held-out games
  samples_per_second: the speed of training
  training_games: the games that the network learnt from, with those held out
  promotions: generations whose network was kept; without a gate, all of them
  # Counts
  games: the number of games
  matches: the number of matches
  boards: the number of boards
  calls: the number of calls
  positions: the number of positions
  rows: positions stored for training
  shards: files that hold them
  megabytes: their size
  depth: how many moves ahead the search looked
  nodes: positions that the search visited
  cpu_ms: CPU milliseconds of search
  requests: requests answered

endings: # of a metric's name, as regular expressions; {0} is the meaning of the rest
  /(.+): "{1}: {0}"
  _baseline: "the baseline's: {0}"
  _advantage: "the baseline's less the candidate's, so above 0 is a gain, in {name}"
  _recorded: "the file's players': {0}"
  _difference: "the candidate's less the file's players', in {name}"
  _luck_adjusted: "{0}, less the luck of the dice"
  _per_fired: "{name} over the boards on which the change came up"
  _per_divergent: "{name} over the boards whose tables ended differently"
  _unfiltered: "{name} over every deal, kept or not"
  _(\d+)ply: "at {1}-ply: {0}"
  (?<=elo)_(.+): "{1}: {0}"
  _([12]): "player {1}: {0}"

verdicts:
  win: the candidate is stronger than the baseline
  loss: the candidate is weaker than the baseline
  wash: this run cannot tell which is stronger, which does not show that they are equal
  accept_h1: the test passed; the lead is more likely the upper hypothesis than the lower
  accept_h0: the test failed; the lead is more likely the lower hypothesis than the upper
  inconclusive: the run ended without a decision
  ship: the change gains under both plain scoring and perfect defence
  ship_one_sided: the change gains under perfect defence, and plain scoring cannot tell
  ship_additive: the change only adds a meaning, and any loss from it is small
  doubling_artifact: the change gains under plain scoring but not against perfect defence
  pd_artifact: the change gains only against perfect defence, and loses under plain scoring
  no_evidence: this run cannot tell whether the change gains or loses
