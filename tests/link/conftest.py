import shutil

import pytest

from abnfc import _resources
from abnfc.documents import bundled_grammars
from abnfc.link import patches


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """Write a patch or a profile, in a copy of `grammars/` that has none."""
    copy = tmp_path / "grammars"
    left_out = shutil.ignore_patterns("patches", "profiles")
    shutil.copytree(_resources.folder("grammars"), copy, ignore=left_out)
    for module in bundled_grammars, patches:
        monkeypatch.setattr(module, "folder", lambda name: copy)
    monkeypatch.setenv("ABNFC_CACHE_DIR", str(tmp_path / "cache"))

    def forget():
        bundled_grammars.profile_names.cache_clear()
        bundled_grammars.named.cache_clear()

    def write(name, text):
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text(text, "utf-8")
        forget()

    yield write
    forget()
