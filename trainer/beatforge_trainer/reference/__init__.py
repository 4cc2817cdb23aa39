"""The integer model, its file format, and the specification of every stage. Imports nothing else of ours."""
