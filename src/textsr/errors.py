"""The error that bad input raises."""


class InputError(ValueError):
    """An image, label file, model or setting cannot be used. The message names it and gives the cause."""
