# @package trainer.logger
class_path: pytorch_lightning.loggers.CSVLogger
init_args:
  save_dir: ${hydra:runtime.output_dir}
  name: logs
  flush_logs_every_n_steps: 50
