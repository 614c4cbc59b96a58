# What every command takes.
defaults:
  - executor: local
  - logger: wandb
  - _self_

game: null # for the OpenSpiel engines, model and data: connect_four, 'hex(board_size=5)'
seed: null # fresh, or the folder's
out: null # a new folder under outputs/; an earlier run's folder carries on with that run
workers: null # every core
low_priority: false
allow_code_change: false
ledger: outputs/ledger.jsonl

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: outputs
    subdir: .
  help:
    template: |
      ${hydra.help.header}
      Choices
      $APP_CONFIG_GROUPS
      Settings, with their values for this command line
      $CONFIG
      Add -m to sweep over values: key=1,2,3. --hydra-help lists Hydra's own flags.
