_target_: lightning.pytorch.loggers.TensorBoardLogger
_partial_: true # the run folder becomes its save_dir
name: tensorboard
version: ""
default_hp_metric: false
