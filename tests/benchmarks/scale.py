"""Rows that need no other ABNF tool. They need Linux and Python 3.11 or later."""

import json
import re
import subprocess
import sys
from pathlib import Path

from tests.benchmarks import inputs
from tests.benchmarks.measuring import Row, best, fresh, matching, mb, ms
from tests.shared_data import DATA, ROOT

_MB = 1_000_000
_JSON = "rfc8259", "JSON-text"
_TOML = DATA / "grammars/toml.abnf", "toml"


def toml(scratch):
    import tomllib

    text = inputs.toml(_MB)
    ours, theirs = matching(*_TOML, [text]), best(lambda: tomllib.loads(text))
    detail = f"{ours}; theirs {ms(theirs)}"
    yield Row("1 MB of TOML", "`tomllib.loads`", theirs / ours.cold, 10, detail=detail)


def nested_json(scratch):
    text = inputs.nested_json(_MB)
    ours, theirs = matching(*_JSON, [text]), best(lambda: json.loads(text))
    detail = f"{ours}; theirs {ms(theirs)}"
    yield Row(
        "1 MB of nested JSON", "`json.loads`", ours.cold / theirs, 3, True, detail
    )


def deep_json(scratch):
    deep, flat = "[" * 100_000 + "]" * 100_000, inputs.flat_json(_MB)
    ours, base = matching(*_JSON, [deep]), matching(*_JSON, [flat])
    ratio = ours.cold / len(deep) / (base.cold / len(flat))
    work = "JSON nested 100,000 deep"
    yield Row(
        work,
        "flat JSON, per character",
        ratio,
        100,
        True,
        str(ours),
        ours.peak < 100 * _MB,
    )


def growth(scratch):
    for name, make, rule in ("JSON", inputs.nested_json, _JSON), (
        "TOML",
        inputs.toml,
        _TOML,
    ):
        small, large = (matching(*rule, [make(size * _MB)]) for size in (1, 10))
        detail = f"{large}; at 1 MB, peak {mb(small.peak)}"
        level = large.peak < small.peak + _MB / 2
        yield Row(
            f"10 MB of {name}", "1 MB", large.cold / small.cold, 11, True, detail, level
        )


def million(scratch):
    """In a process of its own, fed by this one, so that its size is the module's."""
    command = [sys.executable, "-m", "tests.benchmarks.scale"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    generator, seen = fresh("rfc5322").Generator(depth=10, spread=2), set()
    with subprocess.Popen(command, cwd=ROOT, **pipes) as child:
        while len(seen) < 1_000_000:
            if (text := generator.generate("address-list")) not in seen:
                seen.add(text)
                print(json.dumps(text), file=child.stdin)
        sizes = list(map(int, child.communicate()[0].split()))
    assert child.returncode == 0 and len(sizes) == 4
    detail = "process size by quarter: " + ", ".join(map(mb, sizes))
    work = "a million generated address lists"
    yield Row(work, "200 MB of memory", sizes[-1] / (200 * _MB), 1, True, detail)


def _match_lines():
    match = fresh("rfc5322").match_address_list
    for number, line in enumerate(sys.stdin, 1):
        assert match(json.loads(line))
        if number % 250_000 == 0:
            # Not getrusage, whose peak starts at that of the parent process.
            status = Path("/proc/self/status").read_text()
            print(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024)


def building(scratch):
    output, tools = scratch / "dhall.py", Path(sys.executable).parent

    def time(*command):
        return best(lambda: subprocess.run(command, check=True, capture_output=True), 3)

    ours = time(tools / "abnfc", "build", DATA / "grammars/dhall.abnf", "-o", output)
    theirs = time(tools / "black", "--no-cache", output)
    detail = f"{ms(ours)}; theirs {ms(theirs)}"
    yield Row(
        "`abnfc build` of Dhall",
        "black on the result",
        ours / theirs,
        1.5,
        True,
        detail,
    )


if __name__ == "__main__":
    _match_lines()
