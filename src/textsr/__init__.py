"""Find, flatten, read and restore hard text in photos."""
