"""Trains the AF and VF classifiers, on top of a model whose gate and beat classifier stay as they are."""
