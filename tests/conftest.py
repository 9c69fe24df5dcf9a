import ipaddress
import os
import sys

import pytest
from click.testing import CliRunner

pytest_plugins = ["tests.rfc_fixtures"]

# No HTTP client can connect to this. A test of `--fetch` names its own server instead.
NO_SERVER = "no-server://start-one-on-loopback"


def stay_on_loopback(event, arguments):
    """An audit hook that fails a test before it looks up or reaches another machine."""
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    host = os.fsdecode(host or "localhost")
    try:
        is_local = host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = False
    if not is_local:
        pytest.fail(f"a test may connect only to loopback, not to {host}")


@pytest.fixture(autouse=True, scope="session")
def private_environment(tmp_path_factory):
    """Keep the tests, and the commands that they start, from the user's RFCs and cache."""
    home = tmp_path_factory.mktemp("home")
    sys.addaudithook(stay_on_loopback)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ABNFC_RFC_DIR", raising=False)
        patch.setenv("ABNFC_RFC_URL", NO_SERVER)
        patch.setenv("ABNFC_CACHE_DIR", str(home / "cache" / "abnfc"))
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        yield


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run `abnfc` with these arguments in an empty folder. A traceback fails the test."""
    from abnfc.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ABNFC_TRACEBACK", "1")

    def invoke(*args, input=None):
        args = [str(arg) for arg in args]
        result = CliRunner().invoke(main, args, input=input, catch_exceptions=False)
        assert "internal error:" not in result.stderr, result.stderr
        return result

    return invoke
