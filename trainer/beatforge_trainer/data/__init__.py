"""Recordings, labels, PhysioNet databases and synthetic ECG."""
