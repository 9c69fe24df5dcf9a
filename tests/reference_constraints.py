"""A naive reference for the six forms of constraint, which shares no code with abnfc.

To the expressions of reference.py it adds ("text", s, "any case"), ("except", a, b),
("octets", name, base, a), ("same", name, any_case), ("up to", a, *pieces) and
("ignoring", a, b). A stretch is cut out of the text, and matched as a text of its own.

A tree is (rule, start, end, text, children). An empty node has None for its offsets, as
it could stand on either side of something that is ignored.
"""

from tests.reference import COUNTS, Endless

ALPHABET = "012aA"


def random_grammar(rng):
    """The rule `r`, which calls `n` before anything that refers to it."""
    names = ["r", "s", "t"][: rng.randint(1, 3)]
    anything = ("repeat", 0, None, ("range", "0", "a"))

    def plain(depth, calls=()):
        roll = rng.random()
        if depth == 0 or roll < 0.2:
            if calls and rng.random() < 0.4:
                return ("rule", rng.choice(calls))
            texts = [("text", s) for s in ("a", "a", "1", "0", "", "a1", "2")]
            ranges = [("range", "0", "2"), ("range", "0", "a")]
            return rng.choice([*texts, *ranges, ("text", "a", "any case")])
        if roll < 0.7:
            kind = "all" if roll < 0.45 else "any"
            return (kind, plain(depth - 1, calls), plain(depth - 1, calls))
        return ("repeat", *rng.choice(COUNTS), plain(depth - 1, calls))

    def body():
        return anything if rng.random() < 0.4 else plain(2, [*names, "n"])

    def same():
        return ("same", "n", rng.random() < 0.5)

    def constraint():
        roll = rng.random()
        if roll < 0.4:
            return ("octets", "n", rng.choice([10, 10, 16]), body())
        if roll < 0.6:
            return same()
        if roll < 0.9:
            texts = [("text", s) for s in ("a", "1", "aa", "a1a")]
            pieces = [*texts, ("text", "a", "any case"), same(), same()]
            delimiter = rng.choices(pieces, k=rng.randint(1, 2))
            return (
                "all",
                ("up to", body(), *delimiter),
                rng.choice([anything, *texts]),
            )
        return ("except", ("repeat", 0, 2, ("range", "0", "a")), plain(1))

    def expr(depth):
        roll = rng.random()
        if depth == 0 or roll < 0.25:
            return constraint() if rng.random() < 0.5 else plain(1, [*names, "n"])
        if roll < 0.8:
            return ("all" if roll < 0.55 else "any", expr(depth - 1), expr(depth - 1))
        return ("repeat", *rng.choice(COUNTS), expr(depth - 1))

    grammar = {name: expr(rng.randint(0, 2)) for name in names}
    grammar["r"] = ("all", ("rule", "n"), grammar["r"], rng.choice([expr(1), body()]))
    digit = rng.choice([("range", "0", "2"), ("range", "0", "a")])
    grammar["n"] = rng.choice([digit, ("repeat", rng.randint(0, 1), 2, digit)])
    gaps = [("text", s) for s in ("A", "A", "aA", "A1A")]
    gaps += [
        ("repeat", 1, None, ("text", "A")),
        ("any", ("text", "A"), ("text", "A12")),
    ]
    for name in grammar:
        if rng.random() < 0.2:
            grammar[name] = ("ignoring", grammar[name], rng.choice(gaps))
    return grammar


def _latest(values, name):
    return dict(values).get(name)


def _is_at(text, offset, wanted, any_case):
    found = text[offset : offset + len(wanted)]
    return found.lower() == wanted.lower() if any_case else found == wanted


def _fixed(expr, values):
    """A text or a `same` as (text, any case), or None if there is no such text yet."""
    if expr[0] == "text":
        return expr[1], len(expr) == 3
    latest = _latest(values, expr[1])
    return None if latest is None else (latest, expr[2])


def _stretch_end(expr, text, start, values):
    """Where a counted or a delimited stretch ends, or None."""
    if expr[0] == "octets":
        _, name, base, _ = expr
        digits = (_latest(values, name) or "?").lower()
        if all(digit in "0123456789abcdef"[:base] for digit in digits):
            end = start + int(digits, base)
            return end if end <= len(text) else None
        return None
    pieces = [_fixed(piece, values) for piece in expr[2:]]
    for end in range(start, len(text) + 1) if None not in pieces else ():
        offset = end
        for wanted, any_case in pieces:
            if not _is_at(text, offset, wanted, any_case):
                break
            offset += len(wanted)
        else:
            return end
    return None


def _terminal_end(expr, text, start, values):
    if expr[0] == "range":
        return start + 1 if expr[1] <= text[start : start + 1] <= expr[2] else None
    fixed = _fixed(expr, values)
    return start + len(fixed[0]) if fixed and _is_at(text, start, *fixed) else None


def _node(name, text, start, end, children, own_text=None):
    """A node with the span of one of its children has that child's text."""
    if start == end:
        return name, None, None, "", children
    if own_text is None:
        alike = [child[3] for child in children if child[1:3] == (start, end)]
        own_text = alike[0] if alike else text[start:end]
    return name, start, end, own_text, children


def _placed(tree, offsets):
    name, start, end, text, children = tree
    span = (None, None) if start is None else (offsets[start], offsets[end - 1] + 1)
    return name, *span, text, tuple(_placed(child, offsets) for child in children)


class Reference:
    """Works out up to `keep` trees for each way to end, by going round until none is new."""

    def __init__(self, grammar, keep=2):
        self.grammar, self.keep, self.table = grammar, keep, {}

    def trees(self, text):
        """Some trees of the rule `r` for the whole text; none if it is rejected."""
        self.table, size = {("r", text, 0, ()): {}}, None
        while size != (size := self._size()):
            for key in list(self.table):
                for ending, nodes in self._nodes(*key):
                    self._add(self.table[key], ending, [(node,) for node in nodes])
        found = self.table["r", text, 0, ()]
        whole = [
            t for (end, _), each in found.items() if end == len(text) for t in each
        ]
        return [tree for (tree,) in dict.fromkeys(whole)]

    def _size(self):
        return sum(1 + sum(map(len, found.values())) for found in self.table.values())

    def _add(self, found, ending, forests):
        known = found.setdefault(ending, [])
        for forest in forests:
            if len(known) < self.keep and forest not in known:
                known.append(forest)

    def _nodes(self, name, text, start, values):
        """For each end and latest values, the nodes of a rule."""

        def remembered(values, own_text):
            return ((name, own_text),) if name == "n" else values

        body = self.grammar[name]
        if body[0] != "ignoring":
            for (end, after), forests in self._ends(body, text, start, values).items():
                nodes = [_node(name, text, start, end, forest) for forest in forests]
                yield (end, remembered(after, text[start:end])), nodes
            return
        for end in range(start, len(text) + 1):
            offsets = self._not_ignored(body[2], text[:end], start)
            rest = "".join(text[offset] for offset in offsets)
            for (stop, after), forests in self._ends(body[1], rest, 0, values).items():
                if stop == len(rest):
                    placed = [tuple(_placed(t, offsets) for t in f) for f in forests]
                    alike = [
                        [t[3] for t in f if t[1:3] == (start, end)] for f in placed
                    ]
                    nodes = [
                        _node(name, text, start, end, forest, (*same, rest)[0])
                        for forest, same in zip(placed, alike, strict=True)
                    ]
                    yield (end, remembered(after, rest)), nodes

    def _not_ignored(self, ignored, text, offset):
        offsets = []
        while offset < len(text):
            longest = max(
                [end for end, _ in self._ends(ignored, text, offset, ())] + [0]
            )
            offsets += [offset] * (longest <= offset)
            offset = max(longest, offset + 1)
        return offsets

    def _then(self, found, expr, text):
        longer = {}
        for (middle, values), heads in found.items():
            for ending, tails in self._ends(expr, text, middle, values).items():
                self._add(longer, ending, [h + t for h in heads for t in tails])
        return longer

    def _ends(self, expr, text, start, values):
        """For each end and latest values, some lists of the nodes on the way."""
        found = {}
        match expr:
            case ("text" | "range" | "same", *_):
                if (end := _terminal_end(expr, text, start, values)) is not None:
                    found[end, values] = [()]
            case ("rule", name):
                found = self.table.setdefault((name, text, start, values), {})
            case ("all", *items):
                found = {(start, values): [()]}
                for item in items:
                    found = self._then(found, item, text)
            case ("any", *branches):
                for branch in branches:
                    for ending, each in self._ends(branch, text, start, values).items():
                        self._add(found, ending, each)
            case ("repeat", low, high, body):
                rounds = {(start, values): [()]}
                for count in range(
                    1 + (low + 2 * len(text) + 2 if high is None else high)
                ):
                    for ending, each in rounds.items() if count >= low else ():
                        self._add(found, ending, each)
                    rounds = self._then(rounds, body, text)
            case ("except", body, other):
                excluded = self._ends(other, text, start, values)
                wide = self._ends(body, text, start, values)
                found = {ending: [()] for ending in wide if ending not in excluded}
            case ("octets", _, _, body) | ("up to", body, *_):
                if (end := _stretch_end(expr, text, start, values)) is not None:
                    inner = self._ends(body, text[:end], start, values)
                    found = {key: each for key, each in inner.items() if key[0] == end}
        return dict(found)

    def first_tree(self, text):
        """The preferred tree, by plain backtracking. Raises `Endless` if that is no way."""
        for end, _, (tree,) in self._in_order(("rule", "r"), text, 0, (), depth=0):
            if end == len(text):
                return tree

    def _in_order(self, expr, text, start, values, depth):
        if depth > 40 or expr[0] == "ignoring":
            raise Endless

        def inner(part, text=text, start=start, values=values):
            return self._in_order(part, text, start, values, depth + 1)

        match expr:
            case ("rule", name):
                for end, after, forest in inner(self.grammar[name]):
                    after = ((name, text[start:end]),) if name == "n" else after
                    yield end, after, (_node(name, text, start, end, forest),)
            case ("all", head, *rest):
                tail = ("all", *rest) if rest else ("text", "")
                for middle, between, heads in inner(head):
                    for end, after, tails in inner(tail, text, middle, between):
                        yield end, after, heads + tails
            case ("any", *branches):
                for branch in branches:
                    yield from inner(branch)
            case ("repeat", low, high, body):
                rest = ("repeat", max(low - 1, 0), high and high - 1, body)
                for middle, between, heads in inner(body) if high != 0 else ():
                    if middle == start and high != 1:
                        raise Endless
                    for end, after, tails in inner(rest, text, middle, between):
                        yield end, after, heads + tails
                if not low:
                    yield start, values, ()
            case ("octets", _, _, body) | ("up to", body, *_):
                if (end := _stretch_end(expr, text, start, values)) is not None:
                    yield from (way for way in inner(body, text[:end]) if way[0] == end)
            case ("except", body, _):
                allowed = self._ends(expr, text, start, values)
                if len(allowed) > 1:
                    raise Endless  # it has no order of its own
                yield from ((*ending, ()) for ending in allowed)
            case _:
                if (end := _terminal_end(expr, text, start, values)) is not None:
                    yield end, values, ()
