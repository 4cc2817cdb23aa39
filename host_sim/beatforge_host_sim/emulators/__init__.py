"""The ways to run a built driver. Each takes the driver's input and returns its output."""
