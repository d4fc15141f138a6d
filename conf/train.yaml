# `textsr train experiment=NAME key=value ...`. The short keys below feed the long ones that the LightningCLI reads.
defaults:
  - _self_
  - trainer: default
  - logger: csv
  - model: null
  - data: null
  - experiment: ???

name: ${hydra:runtime.choices.experiment}
seed: 0
architecture: fast # or paper, or the name of a network of your own
settings: {} # further arguments of its constructor, as in +settings.width=48
weights: fast # where to start: a shipped name, a run's folder, or null for nothing
steps: -1 # the run ends after this many steps (-1: no limit) ...
time: "00:01:00:00" # ... or after DD:HH:MM:SS (null: no limit)
resume: null # a run's last.ckpt
workers: 1 # loader processes for each device; 0 loads between steps
reuse: 1 # steps for each loaded batch, which is varied afresh every time; raise it if a GPU waits for data
test: [] # sets for `textsr lightning test` and `predict`
data_root: ${oc.env:TEXTSR_DATA,data}
fonts: [] # folders of fonts for synthetic text; the system's if empty
word_list: null # words for synthetic text, commonest first; English if null
other_words: [] # folders of such lists in further languages, for their accents
degradations: [] # of blur, contrast and noise, as TATT's supplement sets them; each strikes some crops
pages: [] # receipts and forms, with boxes round words or lines
omitted: {} # by a set's folder name, what its labels leave out: case, spaces, accents, punctuation
alphabet: ' !"#$%&''()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`abcdefghijklmnopqrstuvwxyz{|}~'

seed_everything: ${seed}
ckpt_path: ${resume}

hydra:
  output_subdir: null # job.yaml has it all, and Hydra would write this before a used folder is refused
  callbacks:
    new_sweep:
      _target_: textsr.training.jobs.NewSweep
  help:
    template: |
      textsr train experiment=NAME [key=value ...]     trains; with -m and key=a,b,c it sweeps

      $APP_CONFIG_GROUPS
      Common keys: 'words=[FOLDER]', 'scenes=[FOLDER]', 'pairs=[FOLDER]', steps, time=DD:HH:MM:SS, lr, batch_size,
      weights, resume=FOLDER/last.ckpt, hydra.run.dir=FOLDER. With an experiment, `--cfg job` prints them all.
  job:
    config:
      override_dirname: # it names a wandb run
        exclude_keys: [experiment, logger, trainer.logger.dict_kwargs.mode, trainer.enable_progress_bar]
  run:
    dir: runs/${hydra.runtime.choices.experiment}/${now:%Y-%m-%d_%H-%M-%S}
  sweep:
    dir: runs/${hydra.runtime.choices.experiment}/${now:%Y-%m-%d_%H-%M-%S}
  job_logging:
    root:
      handlers: [console]
