"""How each result is shown to a person. Commands import these on use, since they load NumPy."""
