import numpy as np
import pytest
import wfdb


@pytest.fixture
def write_record():
    """Writes a format 16 record by hand, so that a test controls every field, and returns its path without `.hea`."""

    def write(path, counts, signals=(("200/mV", "II"),), fs=360):
        counts = np.asarray(counts, "<i2").reshape(-1, len(signals))
        path.parent.mkdir(parents=True, exist_ok=True)
        counts.tofile(f"{path}.dat")
        lines = [f"{path.name} {len(signals)} {fs} {len(counts)}"]
        lines += [f"{path.name}.dat 16 {gain} 16 0 0 0 0 {name}" for gain, name in signals]
        path.with_name(f"{path.name}.hea").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def write_labels():
    def write(path, samples, symbols, **fields):
        labels = wfdb.Annotation(path.stem, path.suffix[1:], np.array(samples), symbol=list(symbols), **fields)
        wfdb.write_annotations(path, labels)
        return path

    return write
