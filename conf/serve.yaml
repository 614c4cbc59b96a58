defaults:
  - _self_
  - engine: null # one to offer with settings of your own; all others have their defaults
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

port: 8765 # on 127.0.0.1; 0 takes a free one
runs: outputs # the only folder that the app reads and writes
workers: 4 # the most processes that search; each holds one engine
games: # those of OpenSpiel to offer
  [breakthrough, checkers, connect_four, 'hex(board_size=7)', mancala, othello, tic_tac_toe]
game: null # one more, such as 'go(board_size=9)'

hydra:
  output_subdir: null
  run:
    dir: .
  help:
    template: |
      Play, analyse, review matches and watch runs, in a browser on this computer.

        python serve.py
        python serve.py port=0 runs=other_outputs 'game=go(board_size=9)'
        python serve.py --config-dir my_game/conf
        python serve.py engine=external 'engine.command=[./my-engine]' game=azul

      Choices
      $APP_CONFIG_GROUPS
      Settings, with their values for this command line
      $CONFIG
