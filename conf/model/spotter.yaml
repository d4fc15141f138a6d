class_path: textsr.spotting.module.SpotterModule
init_args:
  network:
    class_path: textsr.weights.start.spotter
    init_args:
      architecture: ${architecture}
      weights: ${weights}
      settings: ${settings}
  optimisation:
    lr: ${lr}
    weight_decay: 0.03
