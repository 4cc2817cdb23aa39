"""Heart-rate variability: models that take beat times, and their verbs (docs/hrv.md)."""
