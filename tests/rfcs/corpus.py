"""The RFCs of the public data."""

import tarfile
from pathlib import Path

from tests.shared_data import data_path


def unpack(folder):
    """Put every RFC and errata.json into `folder`, and return it."""
    with tarfile.open(data_path("rfcs.tar.xz"), "r|xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            data = archive.extractfile(member).read()
            (folder / Path(member.name).name).write_bytes(data)
    return folder


def with_abnf():
    """The numbers of those that cite ABNF and have rules."""
    return [int(word) for word in data_path("rfcs-with-abnf.txt").read_text().split()]
