"""Renders a model as a freestanding C library."""
