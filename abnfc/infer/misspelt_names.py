"""A name that has no rule, one slip away from a rule that has no use."""

from os.path import commonprefix

from abnfc.link.grammar_file import GrammarFile
from abnfc.link.namespace import Entry

_MIN_LENGTH = 10  # shorter names differ by one letter on purpose
_MAX_RULES = 2000


def meant(name: str, user: Entry, reading: GrammarFile) -> Entry | None:
    """The rule that `name`, as it stands in the rule `user`, is a slip for."""
    entries = reading.space.entries
    if len(name) < _MIN_LENGTH or len(entries) > _MAX_RULES:
        return None
    found = [
        entry
        for key, entry in entries.items()
        if key not in reading.uses and _is_slip(name.lower(), key)
        if entry is not user and user.head.name.lower() not in entry.parts
    ]
    return found[0] if len(found) == 1 else None


def _is_slip(one: str, other: str) -> bool:
    """One letter within is added, lost or changed. An `s` makes `http` another word."""
    start = len(commonprefix([one, other]))
    end = len(commonprefix([one[start:][::-1], other[start:][::-1]]))
    ours, theirs = one[start : len(one) - end], other[start : len(other) - end]
    is_one_letter = max(len(ours), len(theirs)) == 1 and (ours + theirs).isalpha()
    # In `sig-a-tag`, the letter is all of a word.
    is_word = one[start - 1 : start] == "-" == one[len(one) - end :][:1]
    return (
        bool(start and end and is_one_letter) and not is_word and ours + theirs != "s"
    )
