"""Stored networks: a name or a folder becomes a network, and a network becomes a folder."""
