defaults:
  - run
  - _self_
  - trainer: lightning
  - optimizer: null # the model's own
  - scheduler: null # a cosine
  - callbacks: default
  - model: azul_128x32
  - optional selfplay: ${data}
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

_target_: plyground.workflows.choose_training.training
datamodule: null # a partial of your own LightningDataModule

hydra:
  help:
    header: |
      Train a network, export it, and play it against a baseline.

        python train.py model=azul_128x32
        python train.py model=azul_64x16 data.dir=data/azul model.features=raw model.value_mix=1
        python train.py model=azul_32x16 data.games=500 trainer.max_epochs=2 match.pairs=20
        python train.py model=azul_64x16 optimizer=sgd scheduler=constant +trainer.gradient_clip_val=1.0
        python train.py model=azul_128x32 callbacks=early_stopping logger=tensorboard
        python train.py model=backgammon_value
        python train.py model=openspiel_mlp game=connect_four
