"""Intra-group selection: scores every subset of k features on patients that its fit has not seen (docs/hrv.md)."""
