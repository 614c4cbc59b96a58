# Any other argument of lightning.Trainer may be added: trainer.precision=bf16-mixed
_target_: plyground.models.trainer.LightningTrainer
max_epochs: 10
batch_size: 1024
threads: 1
accelerator: auto # a CUDA GPU if there is one
devices: 1 # more: DDP
