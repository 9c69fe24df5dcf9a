"""How abnfc is timed: from a freshly executed module, so that nothing is cached."""

import gc
import marshal
import time
import tracemalloc
from dataclasses import dataclass
from functools import cache

from abnfc.compile import in_memory
from abnfc.compile.module_object import instance
from abnfc.link import Options, check_files, check_text

ROUNDS = 15


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    ratio: float  # their time over ours; or, if it `is_cost`, ours over theirs
    detail: str = ""
    is_cost: bool = False

    @property
    def times(self):
        digits = 0 if self.ratio >= 20 else 1 if self.ratio >= 2 else 2
        return f"{self.ratio:,.{digits}f}×"

    def __str__(self):
        ratio = f"{self.times} as {'much' if self.is_cost else 'fast'}"
        return f"| {self.work} | {self.against} | {ratio} | {self.detail} |"


@dataclass(frozen=True)
class Timing:
    cold: float
    warm: float
    peak: int  # bytes allocated beside the input

    def __str__(self):
        return f"cold {ms(self.cold)}, warm {ms(self.warm)}, peak {mb(self.peak)}"


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def mb(size):
    return f"{size / 1e6:.1f} MB"


@cache
def checked(grammar):
    """From a path, a bundled name, or the text of a grammar."""
    if isinstance(grammar, str) and "=" in grammar:
        return check_text(grammar, Options()).grammar
    return check_files([str(grammar)], Options()).grammar


def fresh(grammar):
    """Compiled anew, as the interpreter also learns from running code."""
    return instance(marshal.loads(_code(grammar)))


@cache
def _code(grammar):
    return marshal.dumps(in_memory.code(checked(grammar)))


def seconds(job):
    gc.collect()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best(job, rounds=ROUNDS):
    return min(seconds(job) for _ in range(rounds))


def cold_and_warm(module, job):
    return seconds(lambda: job(module)), seconds(lambda: job(module))


def timing(grammar, job, rounds=ROUNDS):
    """The best cold and warm run of `job(module)`."""
    passes = [cold_and_warm(fresh(grammar), job) for _ in range(rounds)]
    module = fresh(grammar)
    tracemalloc.start()
    job(module)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Timing(*map(min, zip(*passes, strict=True)), peak)


def accepting(rule, texts):
    """A job: match texts that must all be accepted."""

    def job(module):
        match = getattr(module, f"match_{rule.lower().replace('-', '_')}")
        assert all(map(match, texts)), f"{rule} rejected a valid input"

    return job


def visiting(rule, texts, **options):
    """A job: parse the texts and visit every node."""

    def job(module):
        for text in texts:
            todo = [module.parse(rule, text, **options)]
            while todo:
                todo += todo.pop().children

    return job


def matching(grammar, rule, texts, rounds=ROUNDS):
    return timing(grammar, accepting(rule, texts), rounds)


def speed_up(work, against, ours, theirs):
    return Row(work, against, theirs / ours.cold, f"{ours}; theirs {ms(theirs)}")


def cost(work, against, ours, theirs):
    return Row(work, against, ours.cold / theirs, f"{ours}; theirs {ms(theirs)}", True)
