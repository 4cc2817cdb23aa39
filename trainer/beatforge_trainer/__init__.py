"""Everything on the Python side of a model: data, the integer reference, learning and scoring."""
