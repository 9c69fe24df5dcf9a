"""Public suites, grammars and RFCs, which are kept beside the checkout."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"


def data_path(name):
    """A file or folder of the public data. Without the data: skip, or fail in CI."""
    if not DATA.is_dir():
        reason = "the public test data is not at ../shared/data"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    return DATA / name


def read_jsonl(name):
    with data_path(name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
