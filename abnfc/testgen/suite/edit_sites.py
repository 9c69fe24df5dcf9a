"""Where to make an edit: the occurrences of each site, the most useful first."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from abnfc.testgen.suite.valid_examples import EditSite, Occurrence, ValidExample

_ODD_HOST = 4  # how much staler an occurrence counts, for each step away from plain

Hosts = dict[EditSite, list[Occurrence]]


def by_site(examples: list[ValidExample]) -> Hosts:
    """First those in surroundings that are new."""
    ranked = defaultdict(list)
    seen: Counter[Hashable] = Counter()
    for example in examples:
        for each in example.occurrences:
            times: list[int] = []
            for surroundings in _surroundings(each):
                times.append(seen[key := (each.site, len(times), surroundings)])
                seen[key] += 1
            staleness = times.index(0) if 0 in times else len(times) + times[-1]
            if times[0]:
                staleness += _ODD_HOST * example.looks
            ranked[each.site].append((staleness, each))
    return {
        site: [each for _, each in sorted(pairs, key=lambda pair: pair[0])]
        for site, pairs in ranked.items()
    }


def _surroundings(at: Occurrence) -> list[Hashable]:
    """What may make a parser treat it differently, the likeliest first."""
    is_last = at.piece.end == len(at.text)
    return [None, at.callers[:1], is_last, at.callers[:2], at.callers[:3]]
