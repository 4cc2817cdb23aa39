"""Compiles the generated C, runs it on the host or an emulated chip, and compares and profiles it."""
