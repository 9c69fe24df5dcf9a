"""Tables, run by a plain interpreter, against the naive reference."""

import random

import pytest

from abnfc.grammar.avoided_rules import avoiding
from abnfc.grammar.nesting_limit import with_max_nesting
from abnfc.grammar.table_encodings import over_octets, over_utf8
from abnfc.grammar.tables import POP, tables
from abnfc.link import Options, check_files, check_text
from tests import reference


def grammar_of(text):
    return check_text(text, Options()).grammar


def table_of(grammar, key="r"):
    table, refused = tables(grammar, [key])
    assert not refused
    return table


def runs(table, text):
    state = state_after(table, text)
    return state is not None and state.accepts


def state_after(table, text):
    state, stack = table.starts["r"], []
    for code in map(ord, text) if isinstance(text, str) else text:
        moves = [
            move
            for move in table.states[state].moves
            if any(low <= code <= high for low, high in move.ranges)
        ]
        if not moves:
            return None
        (move,) = moves
        if move.push is not None:
            stack.append(move.push)
        state = stack.pop() if move.target == POP else move.target
    assert not (stack and table.states[state].accepts)
    return table.states[state]


def with_brackets(expr, rng):
    """Puts brackets around most calls, and makes some ordinary characters brackets too."""
    match expr:
        case ("rule", _) if rng.random() < 0.8:
            return ("all", ("text", "("), expr, ("text", ")"))
        case ("text", _) if rng.random() < 0.2:
            return ("text", rng.choice(["(", ")", "(a", "a)"]))
    return tuple(with_brackets(e, rng) if isinstance(e, tuple) else e for e in expr)


def wandering(table, rng, length):
    """A text that mostly follows the table, since a random one would fail at once."""
    text = ""
    for _ in range(length):
        viable = [char for char in "ab(()" if state_after(table, text + char)]
        text += rng.choice(viable if viable and rng.random() < 0.9 else "ab()")
    return text


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("brackets", [False, True])
def test_random_grammars(seed, brackets):
    rng, have_stack = random.Random(seed), []
    for _ in range(60):
        grammar = reference.random_grammar(rng)
        if brackets:
            grammar = {name: with_brackets(e, rng) for name, e in grammar.items()}
        table, refused = tables(grammar_of(reference.to_abnf(grammar)), ["r"])
        if refused:
            continue
        have_stack.append(table.has_stack)
        for text in {wandering(table, rng, 8) for _ in range(8)}:
            ends = {end for end in range(9) if runs(table, text[:end])}
            assert ends == reference.end_positions(grammar, text), (grammar, text)
    assert len(have_stack) >= 25 and sum(have_stack) >= 8 * brackets


@pytest.mark.parametrize(
    "abnf, has_stack, accepted, rejected",
    [
        ('r = "x" ["," r]', False, ["x", "x,x,x"], ["x,", ""]),
        ('r = r "+" DIGIT / DIGIT', False, ["1+2+3"], ["1+", "12"]),
        ('r = "x" *("," r)', False, ["x,x,x"], ["x,,x"]),
        ('r = r "+" r / "-" r / "x"', False, ["-x+--x+x"], ["x-x"]),
        ('r = "a" s / "x"\ns = "b" r / "y"', False, ["abay", "abx"], ["ax", "aby"]),
        ('r = "x" / r *("," r) / "(" r ")"', True, ["x,(x,x),x"], ["x,", "(x,)"]),
        ('r = *("x" / r)', False, ["", "xx"], ["y"]),
        ('r = "(" *r ")"', True, ["(()(()))"], ["(()", "())", "()()"]),
        ('r = "(a" / "(" *r ")"', True, ["((a(a)", "(((a))"], ["((a))", "(((a)"]),
        ('r = "if" r "fi" / "x"', True, ["ififxfifi"], ["ififxfi"]),
        (
            'r = o *r c\no = *SP "[" *SP\nc = *SP "]" *SP',
            True,
            [" [ [] [ ] ] "],
            [" [ [ ] "],
        ),
        ('r = r "x"', False, [], ["", "x"]),
        ('r = "x" / 0<words> "y"', False, ["x", "y"], ["z"]),
    ],
)
def test_kinds_of_recursion(abnf, has_stack, accepted, rejected):
    table = table_of(grammar_of(abnf + "\n"))
    assert table.has_stack == has_stack
    assert [t for t in accepted + rejected if runs(table, t)] == accepted


@pytest.mark.parametrize(
    "abnf, reason",
    [
        ('r = "x" / "+" r r', "neither between two marks nor as a loop; use --max-n"),
        ('r = r / "x" / "+" r r', "neither between two marks"),
        ('r = "a" r "a" / "b" r "b" / ""', "mark can be read in another way too"),
        (
            'r = c / 1*("(" / "x")\nc = "(" *c ")"',
            "uses c, and there it nests, and its op",
        ),
        ('r = "(" *(r / ")") ")"', "closing mark"),
        ("r = s\ns = <some words>", "uses s, and there it depends on <some words>"),
        ("r = %xD800", "depends on %xD800"),
        (
            'r = *BIT "1" 40BIT',
            "more than 10,000 states; use --avoid or the full module",
        ),
    ],
)
def test_a_refusal_gives_the_reason_and_the_way_out(abnf, reason):
    table, refused = tables(grammar_of(f'{abnf}\nfine = "x"\n'), ["r", "fine"])
    assert list(table.starts) == ["fine"] and list(refused) == ["r"]
    assert reason in refused["r"]


@pytest.mark.parametrize(
    "name, key, states",
    [
        ("rfc3339", "date-time", 28),
        ("rfc3986", "uri", 179),
        ("rfc8259", "json-text", 89),
    ],
)
def test_tables_are_minimal(name, key, states):
    table = table_of(check_files([name], Options()).grammar, key)
    assert len(table.states) <= states


def test_the_limit_counts_states_after_equal_ones_are_merged():
    table = table_of(grammar_of('r = *BIT "1" 13BIT / *BIT\n'))
    assert len(table.states) == 1


def test_rules_share_states():
    table, _ = tables(grammar_of('r = "a" s\ns = 3DIGIT\nt = 2DIGIT DIGIT\n'), "rst")
    assert len(table.states) == 5 and table.starts["s"] == table.starts["t"]


def test_avoiding_a_catch_all_gives_a_table():
    grammar = grammar_of('r = c / other\nother = 1*VCHAR "!"\nc = "(" *c ")"\n')
    assert tables(grammar, ["r"])[1]
    table = table_of(avoiding(grammar, ["oth*"]))
    assert runs(table, "(())") and not runs(table, "x!")


@pytest.mark.parametrize("levels", [0, 1, 3])
def test_max_nesting(levels):
    grammar = grammar_of('r = s / "x"\ns = "a" r "a" / "b" r "b"\nr-level-1 = "y"\n')
    table = table_of(with_max_nesting(grammar, levels))
    assert not table.has_stack
    halves = ["ababab"[:depth] for depth in range(6)]
    accepted = [len(half) for half in halves if runs(table, f"{half}x{half[::-1]}")]
    assert accepted == list(range(levels + 1))


def test_bytes():
    abnf = 'r = %x7F-800 / %xD000-E001 "x" / %x10001-10FFFE / %x2020 *r %xFFFF\n'
    table = table_of(grammar_of(abnf))
    utf8, octets = over_utf8(table), over_octets(table)
    edges = [
        0x7F,
        0xFF,
        0x7FF,
        0x800,
        0xD000,
        0xD7FF,
        0xE000,
        0xE001,
        0x10001,
        0x10FFFE,
    ]
    for code in {edge + step for edge in edges for step in (-1, 0, 1)}:
        for text in chr(code), f"{chr(code)}x", f"\u2020\u2020{chr(code)}\uffff\uffff":
            expected = runs(table, text) and not 0xD800 <= code <= 0xDFFF
            assert runs(utf8, text.encode("utf-8", "surrogatepass")) == expected
    for malformed in (
        b"\xc1\xbf",
        b"\xe0\x9f\xbf",
        b"\xc2",
        b"\x80",
        b"\xf4\x90\x80\x80",
    ):
        assert not runs(utf8, malformed)
    assert runs(octets, b"\xff") and not runs(octets, b"\xc2\x80")
    assert all(m.ranges[-1][1] <= 0xFF for s in octets.states for m in s.moves)
