_target_: plyground.models.trainer.ScratchTrainer
max_epochs: 10
batch_size: 1024
threads: null # every core, up to one for each 128 rows of a batch
