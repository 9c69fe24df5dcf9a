"""A naive reference for ABNF's meaning, which shares no code with abnfc.

A grammar is a dict from names to tuples: ("text", s), ("range", a, b), ("prose",),
("rule", name), ("all", *items), ("any", *branches), ("repeat", low, high, body).
reference_constraints.py adds the six forms of constraint.
"""

import itertools

COUNTS = [
    (0, 1),
    (0, 1),
    (0, None),
    (0, None),
    (1, None),
    (2, None),
    (0, 0),
    (2, 2),
    (0, 2),
    (1, 3),
    (3, 3),
]


def random_grammar(rng, prose=False):
    names = ["r", "s", "t"][: rng.randint(1, 3)]

    def expr(depth):
        roll = rng.random()
        if depth == 0 or roll < 0.2:
            if prose and rng.random() < 0.15:
                return ("prose",)
            if rng.random() < 0.45:
                return ("rule", rng.choice(names))
            texts = [("text", s) for s in ("a", "a", "b", "b", "", "ab", "aa")]
            return rng.choice([*texts, ("range", "a", "b")])
        if roll < 0.75:
            kind = "all" if roll < 0.47 else "any"
            return (kind, *(expr(depth - 1) for _ in range(rng.randint(2, 3))))
        return ("repeat", *rng.choice(COUNTS), expr(depth - 1))

    return {name: expr(rng.randint(1, 3)) for name in names}


def to_abnf(grammar):
    def show(expr):
        match expr:
            case ("text", text, "any case"):
                return f'"{text}"'
            case ("octets", name, base, body):
                return f"<{'hex ' * (base == 16)}{name} octets of {show(body)}>"
            case ("same", name, any_case):
                return f"<same {name}{' in any case' * any_case}>"
            case ("up to", body, *pieces):
                delimiter = " ".join(show(piece).strip("<>") for piece in pieces)
                return f"<{show(body)} up to {delimiter}>"
            case ("except" | "ignoring" as word, body, other):
                return f"<{show(body)} {word} {show(other)}>"
            case ("text", text):
                return f'%s"{text}"'
            case ("range", low, high):
                return f"%x{ord(low):X}-{ord(high):X}"
            case ("prose",):
                return "<any thing>"
            case ("rule", name):
                return name
            case ("repeat", low, high, body):
                return f"{low}*{'' if high is None else high}({show(body)})"
            case (kind, *items):
                return f"({(' ' if kind == 'all' else ' / ').join(map(show, items))})"

    return "".join(f"{name} = {show(body)}\n" for name, body in grammar.items())


def all_texts(longest, alphabet="ab"):
    for length in range(longest + 1):
        yield from map("".join, itertools.product(alphabet, repeat=length))


def trees(grammar, text, prose=False, keep=2):
    """By (rule, start) and then by end, up to `keep` different trees.

    A tree is (rule, start, end, children). With `prose`, prose stands for any text.
    """
    table = {(name, i): {} for name in grammar for i in range(len(text) + 1)}

    def add(found, end, values):
        known = found.setdefault(end, [])
        size = len(known)
        for value in values:
            if len(known) < keep and value not in known:
                known.append(value)
        return len(known) > size

    def extended(found, item):
        longer = {}
        for middle, heads in found.items():
            for end, tails in ends(item, middle).items():
                add(longer, end, [head + tail for head in heads for tail in tails])
        return longer

    def ends(expr, start):
        found = {}
        match expr:
            case ("text", value) if text.startswith(value, start):
                found[start + len(value)] = [()]
            case ("range", low, high) if low <= text[start : start + 1] <= high:
                found[start + 1] = [()]
            case ("prose",) if prose:
                found = {end: [()] for end in range(start, len(text) + 1)}
            case ("rule", name):
                found = {
                    end: [(t,) for t in each]
                    for end, each in table[name, start].items()
                }
            case ("all", *items):
                found = {start: [()]}
                for item in items:
                    found = extended(found, item)
            case ("any", *branches):
                for branch in branches:
                    for end, each in ends(branch, start).items():
                        add(found, end, each)
            case ("repeat", low, high, body):
                rounds = {start: [()]}
                for count in range(1 + (low + len(text) + 1 if high is None else high)):
                    for end, each in rounds.items() if count >= low else ():
                        add(found, end, each)
                    rounds = extended(rounds, body)
        return found

    changed = True
    while changed:
        changed = False
        for (name, start), known in table.items():
            for end, each in ends(grammar[name], start).items():
                changed |= add(known, end, [(name, start, end, c) for c in each])
    return table


def end_positions(grammar, text, prose=False):
    return set(trees(grammar, text, prose, keep=1)["r", 0])


def is_derivation(grammar, text, tree):
    """Whether each node's children and text are what its rule allows."""
    name, start, end, children = tree

    def after(expr, points):
        """A point is an offset, and how many children have been used."""
        match expr:
            case ("text", value):
                return {
                    (i + len(value), n) for i, n in points if text.startswith(value, i)
                }
            case ("range", low, high):
                return {(i + 1, n) for i, n in points if low <= text[i : i + 1] <= high}
            case ("rule", callee):
                return {
                    (child[2], n + 1)
                    for i, n in points
                    for child in children[n : n + 1]
                    if child[:2] == (callee, i)
                }
            case ("all", *items):
                for item in items:
                    points = after(item, points)
                return points
            case ("any", *branches):
                return {point for branch in branches for point in after(branch, points)}
            case ("repeat", low, high, body):
                found, most = set(), low + len(text) + len(children)
                for count in range(1 + (most if high is None else high)):
                    found |= points if count >= low else set()
                    points = after(body, points)
                return found

    return (end, len(children)) in after(grammar[name], {(start, 0)}) and all(
        is_derivation(grammar, text, child) for child in children
    )


def goes_round(tree, above=()):
    """Whether a node has one of the same rule and text below it."""
    return tree[:3] in above or any(
        goes_round(child, (*above, tree[:3])) for child in tree[3]
    )


def only(tree, names):
    """The tree with its root, and the nodes of these rules."""
    below = [only(child, names) for child in tree[3]]
    return *tree[:3], tuple(
        node for child in below for node in ([child] if child[0] in names else child[3])
    )


class Endless(Exception):
    """A cycle, or a repetition of what can be empty, leaves no least derivation."""


def first_tree(grammar, text):
    """The tree of the derivation whose choices, in reading order, are the least."""
    table, best, active = trees(grammar, text, keep=1), {}, set()

    def least(found):
        return min(found, default=None, key=lambda pair: pair[0])

    def pair(head, tail, start, end):
        found = []
        for middle in range(start, end + 1):
            if fits(head, start, middle) and fits(tail, middle, end):
                a, b = derive(head, start, middle), derive(tail, middle, end)
                found.append((a[0] + b[0], a[1] + b[1]))
        return least(found)

    def unfolded(expr):
        _, low, high, body = expr
        if high == 0:
            return ("text", "")
        more = ("all", body, ("repeat", max(low - 1, 0), high and high - 1, body))
        return more if low else ("any", more, ("text", ""))

    spans = {}

    def fits(expr, start, end):
        if (expr, start) not in spans:
            probe = {**grammar, "probe": expr}
            found = trees(probe, text, keep=1) if expr[0] != "rule" else None
            for i in range(len(text) + 1):
                spans[expr, i] = found["probe", i] if found else table[expr[1], i]
        return end in spans[expr, start]

    def derive(expr, start, end):
        key = expr, start, end
        if key in active:
            raise Endless
        if key not in best:
            active.add(key)
            match expr:
                case ("rule", name):
                    choices, children = derive(grammar[name], start, end)
                    best[key] = choices, ((name, start, end, children),)
                case ("all", head, *rest):
                    tail = ("all", *rest) if rest else ("text", "")
                    best[key] = pair(head, tail, start, end)
                case ("any", *branches):
                    number = [fits(b, start, end) for b in branches].index(True)
                    choices, children = derive(branches[number], start, end)
                    best[key] = (number, *choices), children
                case ("repeat", _, high, body):
                    if high not in (0, 1) and fits(body, start, start):
                        raise Endless
                    best[key] = derive(unfolded(expr), start, end)
                case _:
                    best[key] = (), ()
            active.remove(key)
        return best[key]

    return derive(("rule", "r"), 0, len(text))[1][0]
