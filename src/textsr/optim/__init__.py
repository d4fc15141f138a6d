"""What every model trains with: the optimiser, its schedule and the base LightningModule."""
