# @package _global_
# The shipped recognizer, tuned on your own `words=[FOLDER]` or `scenes=[FOLDER]`.
defaults:
  - override /model: recognizer
  - override /data: words

words: []
scenes: []
pairs: []
alphabet: ${extended_alphabet:${weights},${words},${scenes},${resume}}
general: [] # sets of ordinary words, on which the run reports its general skill; made-up ones if empty
synthetic: 0.6 # with the low rate, this keeps that skill
lr: 1.5e-4
batch_size: 24
time: "00:00:03:00"

model:
  init_args:
    optimisation: {warmup_steps: 10}
trainer:
  val_check_interval: 100
  callbacks:
    - class_path: textsr.training.callbacks.SaveRun
      init_args:
        experiment: ${name}
    - class_path: textsr.training.callbacks.SamplePictures
    - class_path: textsr.training.skills.CompareSkills
      init_args:
        scenes: ${scenes}
        general: ${general}
        count: 500
