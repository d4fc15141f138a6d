"""The Hydra and LightningCLI entry points."""
