"""Read sample files, and parse those that the rule accepts."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from abnfc.testgen.abnf_derivation import Tree

MAX_SAMPLE_SIZE = 1 << 20


class SamplesError(Exception):
    """There is nothing to learn from."""


class _Unfit(Exception):
    """Why a file is left out."""


def read(
    module: Any,
    rule: str,
    places: Iterable[str],
    octets: bool,
    warn: Callable[[str], None],
) -> dict[str, Tree]:
    """The tree of each sample, from files and from all the files below folders."""
    trees: dict[str, Tree] = {}
    for place in places:
        found = False
        for path in _files(Path(place)):
            try:
                trees |= _trees(module, rule, _text(path, octets))
                found = True
            except (_Unfit, module.Undecided) as why:
                warn(f"the sample {path} is left out: {why}")
        if not found:
            raise SamplesError(f"{place} has no sample that matches {rule}")
    return trees


def _files(place: Path) -> Iterator[Path]:
    if not place.is_dir():
        yield place
    for path in sorted(place.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(place).parts)
        if path.is_file() and not is_hidden:
            yield path


def _text(path: Path, octets: bool) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_SAMPLE_SIZE + 1)
    if len(data) > MAX_SAMPLE_SIZE:
        raise _Unfit(f"it is larger than {MAX_SAMPLE_SIZE >> 20} MiB")
    try:
        return data.decode("latin-1" if octets else "utf-8-sig")
    except UnicodeDecodeError:
        raise _Unfit("it is not UTF-8; to read octets, pass --bytes") from None


def _trees(module: Any, rule: str, text: str) -> dict[str, Tree]:
    """The file as it is, else without the line end that an editor adds, else by lines."""
    lines = [line for line in text.replace("\r\n", "\n").split("\n") if line]
    for samples in [text], [text.removesuffix("\n").removesuffix("\r")], lines:
        if samples and all(module.accepts(rule, sample) for sample in samples):
            return dict(_parsed(module, rule, sample) for sample in samples)
    bad = [line for line in lines if not module.accepts(rule, line)]
    if len(bad) < len(lines) / 2:
        raise _Unfit(f"the rule rejects its line {bad[0][:60]!r}")
    raise _Unfit(str(module.explain(rule, text)).partition("\n")[0])


def _parsed(module: Any, rule: str, sample: str) -> tuple[str, Tree]:
    """The sample without what the grammar ignores, such as folds, and its tree."""
    tree = module.parse(rule, sample)
    unfolded, todo = sample, [tree]
    while todo:  # from the end of the text, so that offsets stay right
        node = todo.pop()
        if len(text := node.text) < node.end - node.start:
            unfolded = unfolded[: node.start] + text + unfolded[node.end :]
        else:
            todo += node.children
    if unfolded != sample and module.accepts(rule, unfolded):
        return unfolded, module.parse(rule, unfolded)
    return sample, tree
