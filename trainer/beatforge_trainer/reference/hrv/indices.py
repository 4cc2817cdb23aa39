"""The 24 indices, in the order that the C reports them."""

from typing import NamedTuple


class Index(NamedTuple):
    group: str
    unit: str
    meaning: str


INDICES = {
    "mean_nn": Index("time", "ms", "mean NN interval"),
    "mean_hr": Index("time", "bpm", "mean heart rate"),
    "sdnn": Index("time", "ms", "standard deviation of NN intervals"),
    "rmssd": Index("time", "ms", "root mean square of successive differences"),
    "sdsd": Index("time", "ms", "standard deviation of successive differences"),
    "pnn50": Index("time", "%", "successive differences above 50 ms"),
    "pnn20": Index("time", "%", "successive differences above 20 ms"),
    "pip": Index("time", "%", "inflection points"),
    "non_nn": Index("time", "%", "RR intervals set aside"),
    "lf": Index("frequency", "ms^2", "power from 0.04 to 0.15 Hz"),
    "hf": Index("frequency", "ms^2", "power from 0.15 to 0.4 Hz"),
    "lf_hf": Index("frequency", "", "LF over HF"),
    "sd1": Index("non-linear", "ms", "width of the Poincare map"),
    "sd2": Index("non-linear", "ms", "length of the Poincare map"),
    "sample_entropy": Index("non-linear", "", "sample entropy"),
    "correlation_dimension": Index("non-linear", "", "correlation dimension"),
    "higuchi_dimension": Index("non-linear", "", "Higuchi's fractal dimension"),
    "dfa_alpha1": Index("non-linear", "", "short-term scaling of detrended fluctuation"),
    "triangular_index": Index("geometric", "", "NN intervals over the height of their histogram"),
    "stress_index": Index("geometric", "%/s^2", "Baevsky's stress index"),
    "mean_psd": Index("further", "ms^2/Hz", "mean spectral density up to 0.4 Hz"),
    "dalton_dsd": Index("further", "ms", "Dalton's long-term variability"),
    "dalton_mabb": Index("further", "ms", "Dalton's short-term variability"),
    "de_haan_ltv": Index("further", "ms", "De Haan's long-term variability"),
}
