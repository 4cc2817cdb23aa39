"""Self-contained HTML pages and pictures of ECG (docs/reports.md). Drawings are SVG, so they need no plot library."""

from .holter import write_holter_page
from .model_page import render_model_page, write_evaluation_page
from .pages import check_page
from .plot import check_plot, write_plot

__all__ = ["check_page", "check_plot", "render_model_page", "write_evaluation_page", "write_holter_page", "write_plot"]
