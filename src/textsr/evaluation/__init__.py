"""Protocols that score models on data sets. Each returns the rows of a table."""
