# @package trainer.logger
# Needs the `wandb` extra. Nothing is sent anywhere without trainer.logger.dict_kwargs.mode=online.
class_path: pytorch_lightning.loggers.WandbLogger
init_args:
  save_dir: ${hydra:runtime.output_dir}
  project: textsr
  name: ${name} ${hydra:job.override_dirname}
dict_kwargs:
  mode: offline
