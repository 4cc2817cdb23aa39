"""Heart-rate variability from beat times, in integers (docs/hrv.md). Each stage has a C template of the same name."""
