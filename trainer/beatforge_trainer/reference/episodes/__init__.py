"""Stage 7: rhythm episodes (docs/monitor.md). It watches the other stages, and none of them depends on it."""
