"""The other ABNF tools, each behind `match` and, if it has a generator, `generate`.

go-abnf and python-abnf run as programs that load a grammar once and speak JSON lines.
The first line that they write is the `Reply` to loading. After that they answer each
`{"rule", "input"}` or `{"rule", "seed"}` with a `Reply`, and end when one takes too long.
"""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib import metadata
from itertools import groupby
from pathlib import Path

HERE = Path(__file__).parent
_OUT_OF_TIME = (124, -signal.SIGALRM)
_RUNNING = {}  # by command; each ends when this process closes its input


class NotInstalled(Exception):
    pass


class CannotLoad(Exception):
    """The peer refuses the grammar."""


@dataclass(frozen=True)
class Reply:
    accepted: bool | None = None
    output: str | None = None
    error: str = ""  # why there is neither
    seconds: float = 0.0  # in the peer's own call, without start-up and loading


def _lost(status):
    return Reply(error="time limit" if status in _OUT_OF_TIME else f"died ({status})")


def write_grammar(path, text):
    """With the CRLF line ends that RFC 5234 demands, and go-abnf with it."""
    Path(path).write_bytes(text.replace("\r\n", "\n").replace("\n", "\r\n").encode())
    return path


@dataclass(frozen=True)
class Served:
    name: str
    version: str
    command: tuple[str, ...]
    generates: bool

    def load(self, grammar):
        """The reply to loading alone."""
        return self._run(grammar, [])[0][0]

    def match(self, grammar, cases):
        """A reply for each (rule, text)."""
        requests = [{"rule": r, "input": text} for r, text in cases]
        if len(requests) == 1:
            return [self._ask_again(grammar, requests[0])]
        return self._ask(grammar, requests)

    def generate(self, grammar, rules, count):
        """`count` replies for each rule in turn."""
        requests = [{"rule": r, "seed": seed} for r in rules for seed in range(count)]
        return self._ask(grammar, requests)

    def _ask(self, grammar, requests):
        replies = []
        while len(replies) < len(requests):
            (_, *more), status = self._run(grammar, requests[len(replies) :])
            replies += more
            if len(replies) < len(requests):
                replies.append(_lost(status))
        return replies

    def _ask_again(self, grammar, request):
        """Shrinking asks one thing at a time, so the program is left running."""
        command = *self.command, str(grammar)
        if command not in _RUNNING:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            _RUNNING[command] = subprocess.Popen(command, encoding="utf-8", **pipes)
            _RUNNING[command].stdout.readline()
        process = _RUNNING[command]
        print(json.dumps(request), file=process.stdin, flush=True)
        if (line := process.stdout.readline()).endswith("\n"):
            return Reply(**json.loads(line))
        _RUNNING.pop(command).communicate()
        return _lost(process.returncode)

    def _run(self, grammar, requests):
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        done = subprocess.run(
            [*self.command, str(grammar)], input=lines.encode(), capture_output=True
        )
        # What follows the last line end is empty, or was cut off.
        replies = [Reply(**json.loads(line)) for line in done.stdout.split(b"\n")[:-1]]
        if not replies or replies[0].error:
            raise CannotLoad(replies[0].error if replies else done.stderr.decode())
        return replies, done.returncode


def go_abnf(folder, version=None, limit=2.0, flags=()):
    """Build the Go program in `folder`, with the version in go.mod unless one is given.

    `limit` is in seconds for each input; `flags` are those of goabnf/main.go.
    """
    if not shutil.which("go"):
        raise NotInstalled("go is not on PATH")
    source = Path(folder, f"goabnf-{version or 'pinned'}")
    shutil.copytree(HERE / "goabnf", source, dirs_exist_ok=True)
    module = "github.com/pandatix/go-abnf"

    def go(*arguments):
        done = subprocess.run(
            ["go", *arguments], cwd=source, capture_output=True, text=True
        )
        if done.returncode:
            raise NotInstalled(f"go {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout.strip()

    if version:
        go("get", f"{module}@{version}")
    go("build", "-o", "goabnf")
    command = (str(source.absolute() / "goabnf"), f"-limit={limit}s", *flags)
    return Served("go-abnf", go("list", "-m", "-f={{.Version}}", module), command, True)


def python_abnf(limit=2.0):
    try:
        version = metadata.version("abnf")
    except metadata.PackageNotFoundError:
        raise NotInstalled("the package abnf is not installed") from None
    command = (sys.executable, str(HERE / "python_abnf.py"), str(limit))
    return Served("python-abnf", version, command, False)


@dataclass(frozen=True)
class Oracle:
    """abnf-oracle, through its own command line. Its replies carry no times."""

    version: str
    name = "abnf-oracle"
    generates = True

    def load(self, grammar):
        done = self._run("check", grammar)
        if done.returncode:
            raise CannotLoad(done.stderr or done.stdout)
        return Reply()

    def match(self, grammar, cases):
        return [
            reply
            for rule, group in groupby(cases, lambda case: case[0])
            for reply in self._match(grammar, rule, [text for _, text in group])
        ]

    def generate(self, grammar, rules, count):
        return [reply for rule in rules for reply in self._gen(grammar, rule, count)]

    def _match(self, grammar, rule, texts):
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(texts):
                Path(folder, str(number)).write_bytes(text.encode())
            flags = "--rule", rule, "--dir", folder, "--max-steps", 20_000_000
            done = self._run("match", grammar, *flags)
        said = dict(line.split(None, 1) for line in done.stdout.splitlines())
        verdicts = {"ACCEPT": Reply(True), "REJECT": Reply(False)}
        words = (said.get(str(number), done.stderr) for number in range(len(texts)))
        return [verdicts.get(word, Reply(error=word.strip())) for word in words]

    def _gen(self, grammar, rule, count):
        with tempfile.TemporaryDirectory() as folder:
            flags = "--rule", rule, "--count", count, "--coverage", "--out", folder
            done = self._run("gen", grammar, *flags)
            files = sorted(Path(folder).iterdir())
            replies = [Reply(output=file.read_bytes().decode()) for file in files]
        return replies + [Reply(error=done.stderr.strip())] * (count - len(replies))

    def _run(self, *arguments):
        command = [self.name, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8")


def abnf_oracle():
    if not shutil.which(Oracle.name):
        raise NotInstalled("abnf-oracle is not on PATH")
    said = subprocess.check_output([Oracle.name, "--version"], text=True)
    return Oracle(said.split()[-1])
