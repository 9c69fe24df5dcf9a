"""Rows that need no other ABNF tool. They need Linux and Python 3.11 or later."""

import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.benchmarks import inputs
from tests.benchmarks.inputs import JSON, TOML
from tests.benchmarks.measuring import (
    Row,
    best,
    cost,
    fresh,
    matching,
    mb,
    ms,
    speed_up,
    timing,
)
from tests.shared_data import DATA, ROOT

_MB = 1_000_000


def toml(scratch):
    import tomllib

    text = inputs.toml(_MB)
    ours, theirs = matching(*TOML, [text]), best(lambda: tomllib.loads(text))
    yield speed_up("1 MB of TOML", "`tomllib.loads`", ours, theirs)


def nested_json(scratch):
    for work, text in (
        ("1 MB of nested JSON", inputs.nested_json(_MB)),
        ("the same, with non-ASCII strings", inputs.international_json(_MB)),
    ):
        theirs = best(partial(json.loads, text))
        yield cost(work, "`json.loads`", matching(*JSON, [text]), theirs)


def deep_json(scratch):
    deep, flat = "[" * 100_000 + "]" * 100_000, inputs.flat_json(_MB)
    ours, base = matching(*JSON, [deep]), matching(*JSON, [flat])
    against = "as much flat JSON"
    yield cost(
        "JSON nested 100,000 deep", against, ours, base.cold / len(flat) * len(deep)
    )


def growth(scratch):
    for name, make, rule in ("JSON", inputs.nested_json, JSON), (
        "TOML",
        inputs.toml,
        TOML,
    ):
        small, large = (matching(*rule, [make(size * _MB)]) for size in (1, 10))
        yield cost(f"10 MB of {name}", "1 MB", large, small.cold)


def streaming(scratch):
    rule, text = "HTTP-message", inputs.request(32_000)

    def in_pieces(module):
        matcher = module.Matcher(rule)
        for start in range(0, len(text), 64):
            matcher.feed(text[start : start + 64])
        assert matcher.complete

    whole = matching("rfc9112", rule, [text])
    for work, job in (
        ("`Matcher`, 64 characters at a time", in_pieces),
        ("`explain`", lambda module: module.explain(rule, text[:-1])),
        ("`end_positions`", lambda module: module.end_positions(rule, text)),
    ):
        ours = timing("rfc9112", job)
        detail = f"{ours}; theirs warm {ms(whole.warm)}"
        work += ", on a 32 KB HTTP head, warm"
        yield Row(work, "`accepts`", ours.warm / whole.warm, detail, is_cost=True)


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
    yield Row(
        work, "the memory after 250,000", sizes[-1] / sizes[0], detail, is_cost=True
    )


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
        detail,
        is_cost=True,
    )


if __name__ == "__main__":
    _match_lines()
