"""Trains a classifier on the HRV indices of windows (docs/hrv.md)."""
