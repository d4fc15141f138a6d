class_path: textsr.spotting.module.SpotterModule
init_args:
  network:
    class_path: textsr.weights.start.paper_spotter
    init_args:
      weights: ${weights}
      backbone: ${backbone}
      pretrained: ${pretrained}
      side_points: ${side_points}
      alphabet: ${text:${alphabet}}
  optimisation:
    lr: ${lr}
    weight_decay: 0.03
  end_to_end: ${end_to_end}
  reading_weight: 1.0
  words_read: 16
