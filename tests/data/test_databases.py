import pickle

import numpy as np
import pytest

from beatforge_trainer.data import DATABASES, resolve
from beatforge_trainer.reference.errors import InputError
from beatforge_trainer.reference.events import INVALID


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.delattr("beatforge_trainer.data.databases.download")


def test_a_missing_record_is_an_error(tmp_path, monkeypatch, write_record, write_labels):
    monkeypatch.setenv("BEATFORGE_DATA", str(tmp_path))
    write_record(tmp_path / "mitdb" / "100", [1, 2])
    with pytest.raises(InputError, match=r"lacks 100\.atr:"):
        resolve("mitdb:100")
    write_labels(tmp_path / "mitdb" / "100.atr", [1], "N")
    assert [source.name for source in resolve("mitdb:100")] == ["mitdb/100"]
    with pytest.raises(InputError, match=r"lacks 103\.hea"):
        resolve("mitdb:ds2")


@pytest.mark.parametrize(("spec", "cure"), [("mitbd", "mitdb"), ("mitdb:ds3", "mitdb:ds1"), ("", "give a path")])
def test_an_unknown_name_lists_the_known(spec, cure):
    with pytest.raises(InputError, match=cure):
        resolve([spec])


def test_paths_without_records_are_refused(tmp_path):
    (tmp_path / "notes.txt").touch()
    for path, cure in (tmp_path, r"\.hea"), (tmp_path / "notes.txt", "empty"):
        with pytest.raises(InputError, match=cure):
            resolve(path)[0].recording()


def test_folders_and_files_give_each_record_once(tmp_path, write_record, write_labels):
    first = write_record(tmp_path / "ward" / "a", [1, 2])
    write_record(tmp_path / "ward" / "night" / "a", [3, 4])
    write_labels(tmp_path / "ward" / "a.atr", [1], "V")
    sources = resolve([tmp_path / "ward", f"{first}.hea", str(first)])
    assert [(source.name, source.is_annotated) for source in sources] == [("ward/a", True), ("ward/night/a", False)]
    with pytest.raises(InputError, match=r"a\.atr is missing"):
        sources[1].annotations()


def test_the_digest_follows_the_content_not_the_name(tmp_path, write_record):
    for name, counts in ("a", [1, 2]), ("b", [1, 2]), ("c", [1, 3]):
        write_record(tmp_path / name, counts)
    original, copy, other = (source.digest() for source in resolve(tmp_path))
    assert original == copy != other


def test_synthetic_patients_differ_and_outlast_the_learning_period():
    sources = pickle.loads(pickle.dumps(resolve(["synthetic", "synthetic:train"])))
    assert len({source.digest() for source in sources}) == len({source.patient for source in sources}) == 16
    assert sources[0].digest() == resolve("synthetic:1")[0].digest()
    for source in sources[:4]:
        labels = source.annotations()
        assert set(labels.symbols[labels.samples > 300 * labels.fs]) == set("NAV")


def test_ds1_and_ds2_share_only_one_person(data_root):
    ds1, ds2 = ({source.patient for source in resolve(f"mitdb:{half}")} for half in ("ds1", "ds2"))
    assert (len(ds1), len(ds2), ds1 & ds2) == (22, 22, {"mitdb/201"})
    assert {source.patient for source in resolve("nstdb")} == {"mitdb/118", "mitdb/119"}


@pytest.mark.parametrize("name", DATABASES)
def test_every_database_is_found_and_read(data_root, name):
    source = resolve(f"{name}:train" if "train" in DATABASES[name].subsets else name)[0]
    assert len(source.annotations().samples) > 0
    assert len(source.digest()) == 64
    assert "PhysioNet" in source.credit


def test_record_100_is_as_physionet_describes_it(data_root):
    named, by_path = resolve("mitdb:100") + resolve(data_root / "mitdb" / "100")
    recording = named.recording()
    assert (recording.name, recording.channel, recording.fs, recording.gain) == ("mitdb/100", "MLII", 360, 200)
    assert (recording.counts[0], recording.counts.sum().astype(np.int16)) == (995, -22131)  # the header's checks
    assert np.bincount(named.annotations().beats().classes).tolist() == [2239, 33, 1]
    assert named.digest() == by_path.digest()


def test_noise_and_lost_samples_are_read(data_root):
    noise = [source.recording(1) for source in resolve("nstdb:noise")]
    assert [(each.channel, each.gain, len(each.counts)) for each in noise] == [("noise2", 200, 650000)] * 3
    assert (resolve("cudb:cu02")[0].recording().counts == INVALID).any()
