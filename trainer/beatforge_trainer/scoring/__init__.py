"""ANSI/AAMI EC57 and the classification metrics."""
