"""`abnfc fmt` on examples, on random grammars, and on published ones."""

import itertools
import re
from random import Random
from textwrap import dedent

import pytest

import abnfc
from abnfc.documents import bundled_grammars
from abnfc.documents.grammar_text import read_file
from abnfc.export.fmt import LayoutStyle, formatted
from abnfc.syntax.parser import parse
from abnfc.syntax.source import plain
from tests.shared_data import data_path

NAMES = ["a", "Beta", "b-2", "c", "a-name-of-more-than-24-letters"]
TERMINALS = ['"x"', '";"', '%i"/"', "'q'", "%x0d.0A", "%d48-57", "<a; b>", "<p\n q>"]


def fmt(text, **style):
    return formatted(plain("g", text), LayoutStyle(**style)).text


def definitions(text):
    return parse(plain("g", text)).definitions


class Scribbler:
    """Writes a grammar with untidy gaps, and numbered comments wherever one may stand."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.numbers = itertools.count()

    def comment(self):
        words = self.random.choice(["", " valid: 1", ' "x', " a = b", " long" * 9])
        return f";{words} #{next(self.numbers)}#{self.random.choice(['', '  '])}"

    def lines(self):
        text = self.random.choice(["", " " + self.comment()]) + "\n"
        while self.random.random() < 0.4:
            text += " " * self.random.choice([0, 0, 2, 12, 40])
            text += self.random.choice(["", self.comment(), self.comment()]) + "\n"
        return text

    def gap(self):
        return self.lines() + "\t" if self.random.random() < 0.1 else " "

    def choice(self, depth):
        def some(make, mark):
            parts = [make() for _ in range(self.random.choice([1, 1, 2, 3]))]
            return "".join(p + self.gap() + mark() for p in parts[:-1]) + parts[-1]

        return some(
            lambda: some(lambda: self.element(depth), str), lambda: "/" + self.gap()
        )

    def element(self, depth):
        count = self.random.choice(
            [""] * 9 + ["*", "1*", "0*1", "2", "#", "1#", "2#3", "#1", "#0"]
        )
        if not depth or self.random.random() < 0.7:
            return count + self.random.choice(NAMES + TERMINALS)
        opening, closing = self.random.choice(["()", "[]"])
        inside = self.gap() + self.choice(depth - 1) + self.gap()
        return count + opening + inside + closing

    def grammar(self):
        text = self.lines().lstrip(" ")
        for _ in range(self.random.randint(1, 5)):
            head = self.random.choice(NAMES) + self.random.choice([" =", "=", "\t=/"])
            text += head + self.gap() + self.choice(2) + self.lines()
        return text


def comments(text):
    return re.findall(r";[^;\n]*#\d+#", text)


@pytest.mark.parametrize("width", [20, 48, 79])
def test_rules_and_comments_stay_and_a_second_pass_changes_nothing(width):
    for seed in range(100):
        text = Scribbler(seed).grammar()
        once = fmt(text, width=width)
        assert definitions(once) == definitions(text), seed
        assert comments(once) == comments(text), seed
        assert fmt(once, width=width) == once, seed


def test_sorting_and_expanding_keep_comments_and_settle_in_one_pass():
    style = {"sort": True, "expand_lists": True, "width": 69}
    for seed in range(40):
        text = Scribbler(seed).grammar()
        once = fmt(text, **style)
        assert sorted(comments(once)) == sorted(comments(text)), seed
        assert fmt(once, **style) == fmt(once, width=69) == once, seed
        assert all(len(line) <= 69 for line in once.splitlines()), seed
        in_order = sorted(definitions(text), key=lambda each: each.name.lower())
        assert definitions(fmt(text, sort=True)) == in_order, seed


@pytest.mark.parametrize("lists", ["sender", "recipient"])
@pytest.mark.parametrize(
    "other, blanks",
    [
        ("", "*WSP"),
        ("OWS = *( SP / HTAB )", "OWS"),
        ('OWS = "a"', "OWS"),
        ("OWS = <OWS, see [HTTP]>", "*WSP"),
        ('HTAB = "a"', "*WSP"),
        ('WSP = "a"', "*(%x20 / %x09)"),
    ],
)
def test_expanded_lists_match_the_same_texts(lists, other, blanks):
    bodies = ['#"a"', '1#"a"', '2#3"a"', '#1"a" "a"', '#0"a"', '1#(#"a" "a")']
    text = "".join(f"r{n} = {body}\n" for n, body in enumerate(bodies)) + other
    written = fmt(text, expand_lists=True, recipient=lists == "recipient")
    assert "#" not in written and f'{blanks} "," {blanks}' in written
    before, after = abnfc.loads(text, lists=lists), abnfc.loads(written)
    for length, number in itertools.product(range(6), range(len(bodies))):
        for sample in map("".join, itertools.product("a,\t", repeat=length)):
            rule = f"r{number}"
            assert before.accepts(rule, sample) == after.accepts(rule, sample)


def test_layout():
    text = """

        ; Heading


        a=b   /c ; beside
        long-name = ( %x0d  "x" ) ; first
                                  ; second
          ; under
        a =/ 0*1d / ; one
             e f    ; two

        wide = one two / three ( alpha beta / gamma delta epsilon ) [ four ]
        words = "one" / "two" / "three" / "four" / "five" / "six"
        c = d ; a comment that does not fit here
        """
    assert fmt(dedent(text), width=39) == dedent("""\
        ; Heading

        a         = b / c       ; beside
        long-name = (%x0d "x")  ; first
                                ; second
                    ; under
        a         =/ *1d        ; one
                   / e f        ; two

        wide  = one two
              / three
                (alpha beta
                 / gamma delta epsilon)
                [four]
        words = "one" / "two" / "three"
              / "four" / "five" / "six"
        c     = d
             ; a comment that does not fit here
        """)


def test_sorting_moves_comments_with_their_rule():
    text = """\
        ; head

        ; about z
        z = "z"
        ; valid: "z"
        ; about b
        b = "b"
        ; under b

        B =/ "c"
        a = "a"

        ; foot
        """
    assert fmt(dedent(text), sort=True) == dedent("""\
        ; head

        a = "a"

        ; about b
        b = "b"
        ; under b

        B =/ "c"

        ; about z
        z = "z"
        ; valid: "z"

        ; foot
        """)


def test_the_deepest_nesting_stays_within_the_width():
    text = "r = " + "*(first-name / " * 64 + "x" + ") y" * 64
    assert max(map(len, fmt(text).splitlines())) <= 79


@pytest.mark.parametrize("name", bundled_grammars.names())
def test_bundled_grammars_settle_in_one_pass(name):
    once = formatted(read_file(name), LayoutStyle()).text
    assert fmt(once) == once


def test_the_collected_appendix_of_http():
    document = data_path("documents/rfc9110-to-be.xml")
    style = LayoutStyle(width=69, sort=True, expand_lists=True)
    text = formatted(read_file(str(document)), style).text
    names = [each.name.lower() for each in definitions(text)]
    assert names == sorted(set(names)) and len(names) > 100
    assert max(map(len, text.splitlines())) <= 69
    assert '[method *(OWS "," OWS method)]' in text
    assert abnfc.loads(text, strict=True).match_allow("GET, PUT")
