"""Scores, as torchmetrics classes."""
