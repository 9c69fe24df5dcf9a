"""Language tags: what RFC 5646, section 2.2, forbids in a well-formed tag.

The registry of subtags is not checked. The values are a few of its entries, so that a
parser which does check it takes what is generated.
"""

from itertools import takewhile

from abnfc.protocols import Node


def _subtags(node: Node[str]) -> list[str]:
    """Those before private use, where anything goes."""
    return list(takewhile(lambda tag: tag != "x", node.text.lower().split("-")))


def _has_no_repeats(node: Node[str]) -> bool:
    """Of a variant (section 2.2.5) or of an extension's singleton (section 2.2.6)."""
    subtags = _subtags(node)[1:]
    singletons = [tag for tag in subtags if len(tag) == 1]
    variants = [
        tag
        for tag in takewhile(lambda tag: len(tag) > 1, subtags)
        if len(tag) > 4 or (len(tag) == 4 and tag[0].isdigit())
    ]
    return all(len(set(tags)) == len(tags) for tags in (singletons, variants))


def _is_one_extlang(node: Node[str], root: Node[str]) -> bool:
    """Section 2.2.2 reserves the second and third for ever. One older tag has two."""
    return "-" not in node.text or root.text.lower() == "zh-min-nan"


VALUES = {
    "language": ["de", "en", "es", "fr", "ja", "sl", "sr", "zh", "haw", "zh-yue"],
    "script": ["Arab", "Cyrl", "Hans", "Hant", "Latn"],
    "region": ["BR", "CH", "DE", "GB", "TW", "US", "001", "419"],
    "variant": ["1901", "1996", "fonipa", "rozaj", "simple", "valencia"],
    "extension": ["t-en", "t-de-m0-din", "u-ca-gregory", "u-co-phonebk", "u-nu-latn"],
}

CHECKS = {"extlang": _is_one_extlang, "langtag": _has_no_repeats}
