"""Each module here is a command of the same name, and its function `command` is what Typer calls.

All of them load for `--help`, so import anything that loads NumPy inside that function.
"""
