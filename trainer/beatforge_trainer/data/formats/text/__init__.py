"""Reads a channel of delimited text, from a file or from a live stream. One reader serves every device."""

from .reader import live_track, text_track

__all__ = ["live_track", "text_track"]
