import pytest
from click.testing import CliRunner


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ABNFC_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run `abnfc` with these arguments in an empty folder. A traceback fails the test."""
    from abnfc.cli import main

    monkeypatch.chdir(tmp_path)

    def invoke(*args, input=None):
        args = [str(arg) for arg in args]
        return CliRunner().invoke(main, args, input=input, catch_exceptions=False)

    return invoke
