"""Turns users' own models, from scikit-learn or ONNX, into integer classifiers."""

from .estimators import read_estimator
from .lowering import Conversion, lower_source
from .source import Source

__all__ = ["Conversion", "Source", "lower_source", "read_estimator"]
