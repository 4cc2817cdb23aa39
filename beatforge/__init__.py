"""Fixed-point ECG analysers: trained in Python, shipped as C, shown to be bit-exact."""
