# What every command takes.
defaults:
  - executor: local
  - logger: wandb
  - _self_

game: null # for the engines, models and data of any game: 'hex(board_size=5)', my_package.MyGame
seed: null # fresh, or the folder's
out: null # a new folder under outputs/; an earlier run's folder carries on with that run
workers: null # every core
low_priority: false
allow_code_change: false
ledger: outputs/ledger.jsonl

hydra:
  output_subdir: null
  run: # a run makes its own folder once its settings have passed, unless Hydra must enter it
    dir: ${if:${hydra.job.chdir},${folder:${out},${hydra.job.config_name}},.}
  sweep:
    dir: ${folder:${out},sweep}
    subdir: ${hydra.job.num}
  callbacks:
    sweep:
      _target_: plyground.commands.sweep.Planner
  help:
    template: |
      ${hydra.help.header}
      Choices
      $APP_CONFIG_GROUPS
      Settings, with their values for this command line
      $CONFIG
      Add -m to sweep over values: key=1,2,3. --hydra-help lists Hydra's own flags.
