"""Restoring a crop at twice the size (TATT): networks, losses and training."""
