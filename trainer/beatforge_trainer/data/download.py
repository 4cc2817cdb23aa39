"""Fetches records from PhysioNet into the user's cache, checked by SHA-256."""

import os
import sys
from pathlib import Path

from platformdirs import user_cache_path

from ..reference.errors import InputError
from .catalogue import Database, Records

PHYSIONET_URL = "https://physionet.org/files"
CHECKSUMS = "SHA256SUMS.txt"


def download(database: Database, records: Records) -> Path:
    """The folder that now holds the records. A file that is already there and intact is not fetched again."""
    folder = Path(os.environ.get("BEATFORGE_CACHE") or user_cache_path("beatforge")).absolute() / "data" / database.name
    url = f"{PHYSIONET_URL}/{database.name}/{database.version}"
    cure = f"try again, or set BEATFORGE_DATA to a folder that holds {database.name}/"
    listing = _fetch(f"{url}/{CHECKSUMS}", database.checksums_sha256, folder / CHECKSUMS, cure)
    lines = (line.partition(" ") for line in listing.read_text(errors="replace").splitlines())
    checksums = {file.strip(" *"): checksum for checksum, _, file in lines}
    for record in records:
        for extension in database.extensions(record):
            remote = f"{database.subfolder}/{record}.{extension}".lstrip("/")
            if remote not in checksums:
                listing.unlink(missing_ok=True)  # it may be a proxy's error page, which must not stay in the cache
                raise InputError(f"{url}/{CHECKSUMS} does not list {remote}: {cure}")
            _fetch(f"{url}/{remote}", checksums[remote], folder / f"{record}.{extension}", cure)
    return folder


def _fetch(url: str, sha256: str | None, target: Path, cure: str) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")  # it prints several lines for each file
    if not target.exists() and target.suffix != ".hea":
        print(f"Downloading {url}", file=sys.stderr)
    try:
        return Path(pooch.retrieve(url, sha256, target.name, target.parent))
    except OSError as error:
        raise InputError(f"cannot download {url} ({error}): {cure}") from error
    except ValueError as error:
        raise InputError(f"{url} does not have the expected SHA-256: {cure}") from error
