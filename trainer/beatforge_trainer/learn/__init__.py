"""Recipes, the model families, and quantisation."""
