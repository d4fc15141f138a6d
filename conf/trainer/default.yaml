# One device: a GPU if there is one.
accelerator: auto
devices: 1
default_root_dir: ${hydra:runtime.output_dir}
max_steps: ${steps}
max_time: ${time}
max_epochs: -1 # the training stream is endless
val_check_interval: 500
check_val_every_n_epoch: null
num_sanity_val_steps: 0
log_every_n_steps: 10
gradient_clip_val: 2.0
use_distributed_sampler: false # the DataModules share out the samples themselves
enable_checkpointing: false # SaveRun does it
enable_model_summary: false
enable_progress_bar: true
callbacks:
  - class_path: textsr.training.callbacks.SaveRun
    init_args:
      experiment: ${name}
  - class_path: textsr.training.callbacks.SamplePictures
