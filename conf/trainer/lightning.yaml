# Any other argument of lightning.Trainer may be added: +trainer.deterministic=true
_target_: plyground.models.trainer.LightningTrainer
max_epochs: 10
batch_size: 1024
threads: 1
accelerator: auto # a CUDA GPU if there is one
devices: 1 # more: DDP
# Null leaves these to Lightning.
strategy: null
precision: null
accumulate_grad_batches: null
gradient_clip_val: null
max_steps: null
max_time: null
val_check_interval: null
limit_train_batches: null
limit_val_batches: null
log_every_n_steps: null
fast_dev_run: null
enable_checkpointing: null
enable_progress_bar: null
enable_model_summary: null
num_sanity_val_steps: null
