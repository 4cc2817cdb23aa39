"""The one arithmetic (docs/arithmetic.md). Plain functions, so that both NumPy code and Numba loops can call them."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

FEATURE_LIMIT = 1023
"""Every feature that the pipeline gives a classifier is within plus or minus this."""
