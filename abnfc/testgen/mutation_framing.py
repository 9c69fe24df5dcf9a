"""Inputs that test how a parser finds the end of a message. They come from the counts.

Take a text with the line `Length: 2`, a blank line and `hi`. Its count is made wrong in each
way that the catalogue knows. The keywords that always come with this kind of count, here
`Length`, are mutated too. The part that holds a keyword is repeated, repeated with another
count, and put into texts that have another kind of count.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from abnfc.protocols import Module
from abnfc.testgen.mutation_ties import Edit, Tie, edited, node_around, ties_of
from abnfc.testgen.mutations import Mutation, MutationSite, described, mutations

_WORD = re.compile("[A-Za-z][-A-Za-z]{2,}")
_MAX_SEARCHED = 50_000  # characters, in which counts are looked for
_MAX_KEYWORDS = 2  # of one kind of count


class FramingCase(NamedTuple):
    text: str
    why: str
    original: str


class _CountedText(NamedTuple):
    """A valid text, and one count in it."""

    text: str
    tie: Tie  # of the count
    others: list[Tie]  # the ties that do not depend on that count

    def case(self, what: str, *edits: Edit) -> FramingCase:
        why = f"{self.tie.holder.rule}: {what}"
        return FramingCase(edited(self.text, edits, self.others), why, self.text)

    def mutated(self, part: str, mutation: Mutation, *more: Edit) -> FramingCase:
        edit = mutation.start, mutation.end, mutation.new
        return self.case(described(mutation, part), edit, *more)

    def wrong_counts(self) -> list[Mutation]:
        source, base = self.tie.source, self.tie.base or 10
        return mutations(
            MutationSite(self.text, source.start, source.end, base=base), "count"
        )

    def words(self) -> dict[str, re.Match[str]]:
        """The last occurrence of each word before the counted stretch, by its lower case."""
        found = _WORD.finditer(self.text, 0, self.tie.start)
        return {word[0].lower(): word for word in found}

    def opening(self) -> tuple[str, ...]:
        """The first rules of the tree, which tell a request from a response, say."""
        first = self.tie.root.children[:1]
        return tuple(n.rule for top in first for n in (top, *top.children[:1]))

    def part_with(self, keywords: list[str]) -> slice:
        """The innermost node that holds the first keyword, with the separator after it."""
        start, end = min(self.words()[keyword].span() for keyword in keywords)
        parent = node = self.tie.root
        while inner := [c for c in node.children if c.start <= start and end <= c.end]:
            parent, node = node, inner[0]
        later = [child.start for child in parent.children if child.start >= node.end]
        stop = min([*later, parent.end, self.tie.start])
        has_separator = node.text.endswith(self.text[node.end : stop])
        return slice(node.start, min(node.end, stop) if has_separator else stop)


def framing_cases(
    module: Module,
    rule: str,
    texts: Iterable[str],
    random: Random,
    spare: Collection[str] = (),
) -> Iterator[FramingCase]:
    """Cases made from these valid texts, the shortest first. Most of them are invalid.

    `spare` texts are valid too, and get cases of their own beside those of `texts`.
    """
    texts = sorted(dict.fromkeys([*texts, *spare]), key=len)
    kinds = _by_kind_of_count(module, rule, texts)
    if not kinds:
        return iter(())
    frequency = Counter(w for text in texts for w in set(_WORD.findall(text.lower())))
    keywords = {
        kind: _keywords(found, frequency, len(texts)) for kind, found in kinds.items()
    }
    parts = {
        kind: first.text[first.part_with(keywords[kind])]
        for kind, (first, *_) in kinds.items()
        if keywords[kind]
    }
    streams: list[Iterator[FramingCase]] = []
    for kind, found in kinds.items():
        foreign = [part for other, part in parts.items() if other != kind]
        groups: dict[object, list[_CountedText]] = {}
        for each in found:
            groups.setdefault((each.opening(), each.text in spare), []).append(each)
        for alike in groups.values():
            streams += [
                _with_wrong_counts(alike),
                _with_repeated_parts(alike, keywords[kind], foreign),
                _with_mutated_keywords(alike, keywords[kind], random),
            ]
    return filter(None, chain.from_iterable(zip_longest(*streams)))


def _by_kind_of_count(
    module: Module, rule: str, texts: list[str]
) -> dict[str, list[_CountedText]]:
    """For each rule that gives counts, the texts that have one, each with its last."""
    kinds: dict[str, list[_CountedText]] = {}
    room = _MAX_SEARCHED
    for text in texts:
        if (room := room - len(text)) < 0:
            break
        ties = ties_of(module, rule, text)
        for kind, count in {tie.source.rule: tie for tie in ties if tie.base}.items():
            others = [tie for tie in ties if tie.source.start != count.source.start]
            kinds.setdefault(kind, []).append(_CountedText(text, count, others))
    # Wrong counts tell more where something is counted.
    for found in kinds.values():
        found.sort(key=lambda each: each.tie.start == each.tie.end)
    return kinds


def _keywords(
    found: list[_CountedText], frequency: Counter[str], total: int
) -> list[str]:
    """The rarest of the words that come before every one of these counts.

    `frequency` says how many of the `total` texts have a word.
    """
    first, *others = (each.words() for each in found)
    common = [word for word in first if all(word in words for words in others)]
    common.sort(key=lambda word: (frequency[word], -first[word].start()))
    telling = [word for word in common if frequency[word] < total]
    return telling[:_MAX_KEYWORDS] or common[:1]


def _with_wrong_counts(found: list[_CountedText]) -> Iterator[FramingCase]:
    for each in found:
        count = each.tie
        for mutation in each.wrong_counts():
            yield each.mutated(count.source.rule, mutation)
            if not mutation.new[:1].isdecimal() and count.start < count.end:
                # A parser that reads this count as 0 may take the message to end here.
                end = node_around(count.root, count.source.start, count.end).end
                cuts = (count.start, count.end, ""), (end, len(each.text), "")
                case = each.mutated(count.source.rule, mutation, *cuts)
                yield case._replace(why=f"{case.why}, with nothing to count")


def _with_repeated_parts(
    found: list[_CountedText], keywords: list[str], foreign: list[str]
) -> Iterator[FramingCase]:
    for each in found if keywords else ():
        span, source = each.part_with(keywords), each.tie.source
        name = f"the part with {' and '.join(keywords)}"
        copies = {"the same again": each.text[span]}
        if span.start <= source.start and source.end <= span.stop:
            before = each.text[span.start : source.start]
            after = each.text[source.end : span.stop]
            for other in "0", "1" + source.text:
                copies[f"one that says {other}"] = before + other + after
        copies |= {
            f"another kind of count ({n})": part for n, part in enumerate(foreign, 1)
        }
        for what, copy in copies.items():
            yield each.case(f"{name}, then {what}", (span.stop, span.stop, copy))
            yield each.case(f"{name}, after {what}", (span.start, span.start, copy))


def _with_mutated_keywords(
    found: list[_CountedText], keywords: list[str], random: Random
) -> Iterator[FramingCase]:
    for each in found:
        words = each.words()
        made = [
            (mutation.rarity * random.random(), keyword, mutation)
            for keyword in keywords
            for site in [MutationSite(each.text, *words[keyword].span())]
            for mutation in mutations(site, "keyword")
        ]
        yield from (each.mutated(word, mutation) for _, word, mutation in sorted(made))
