"""Semantics files: loading them, their verdicts, and what is generated with them."""

from functools import cache
from pathlib import Path

import pytest
from hypothesis import find, given, settings
from hypothesis.strategies import integers

import abnfc
from abnfc.hypothesis import from_rule
from abnfc.testgen.semantics import SemanticsError, specify

GRAMMAR = """
line   = name "=" number *("," number)
name   = 1*ALPHA
number = 1*DIGIT
pair   = left right
left   = 1*DIGIT
right  = 1*DIGIT
"""
SMALL = {"CHECKS": {"number": lambda node: int(node.text) <= 50}}


@cache
def module():
    return abnfc.loads(GRAMMAR)


def test_a_text_is_valid_if_every_node_passes():
    specification = specify(module(), SMALL)
    assert specification.accepts("line", "a=1,50")
    assert not specification.accepts("line", "a=1,51")
    assert not specification.accepts("line", b"a=51")
    assert not specification.accepts("line", "a=")
    assert module().accepts("line", "a=1,51")
    violation = specification.explain("line", "a=1,51,99")
    assert (violation.rule, violation.offset, violation.column) == ("number", 4, 5)


def test_a_failing_tree_among_several_is_undecided():
    specification = specify(module(), {"CHECKS": {"left": lambda n: n.text == "1"}})
    assert specification.accepts("pair", "12")
    assert not specification.accepts("pair", "22")
    with pytest.raises(module().Undecided, match="another tree"):
        specification.accepts("pair", "123")


def test_a_check_of_the_whole_text_holds_for_every_tree():
    by_text = specify(module(), {"CHECKS": {"pair": lambda n: len(n.text) < 3}})
    assert not by_text.accepts("pair", "123")
    by_tree = specify(module(), {"CHECKS": {"pair": lambda n: n["left"].text == "1"}})
    with pytest.raises(module().Undecided):
        by_tree.accepts("pair", "123")


def test_a_check_can_rely_on_those_inside_it_and_see_the_root():
    checks = {
        "line": lambda node: 1 / int(node["number"].text),
        "number": lambda node, root: 0 < int(node.text) <= len(root["name"].text),
    }
    specification = specify(module(), {"CHECKS": checks})
    verdicts = [specification.accepts("line", t) for t in ("a=0", "a=2", "ab=2")]
    assert verdicts == [False, False, True]


def test_of_several_sources_all_checks_hold_and_the_last_values():
    first = SMALL | {"VALUES": {"name": ["a"]}}
    second = {"CHECKS": {"NUMBER": lambda n: int(n.text) > 9}, "VALUES": {"Name": "b"}}
    generator = specify(module(), [first, second]).Generator(0)
    for _ in range(30):
        name, numbers = generator.generate("line").split("=")
        assert name == "b" and all(9 < int(n) <= 50 for n in numbers.split(","))


@pytest.mark.parametrize(
    "values",
    [
        ["7", "8"],
        {"7", "8"},
        iter("78"),
        lambda random: random.choice("78"),
        lambda random, generate: "78"[int(generate("left")) % 2],
    ],
)
def test_the_forms_of_values(values):
    generator = specify(module(), {"VALUES": {"number": values}}).Generator(0)
    assert {generator.generate("number") for _ in range(40)} == {"7", "8"}


def test_values_steer_generation_and_forbid_nothing():
    specification = specify(module(), {"VALUES": {"number": ["7"]}})
    assert specification.accepts("number", "8")
    assert (
        specification.Generator(overrides={"Number": ["9"]}).generate("number") == "9"
    )


def test_near_misses_include_the_first_forbidden_value():
    specification = specify(module(), SMALL | {"VALUES": {"number": ["5", "42"]}})
    generator = specification.Generator(0)
    misses = [generator.near_miss("line") for _ in range(150)]
    assert not any(specification.accepts("line", text) for text in misses)
    by_check = [text for text in misses if module().accepts("line", text)]
    assert any("51" in text.partition("=")[2].split(",") for text in by_check)
    assert len(misses) // 10 < len(by_check) < len(misses) // 2


def test_no_near_miss_is_undecided():
    specification = specify(module(), {"CHECKS": {"left": lambda n: n.text < "5"}})
    generator = specification.Generator(0)
    for _ in range(60):
        assert not specification.accepts("pair", generator.near_miss("pair"))


def test_a_check_that_nothing_passes_is_named():
    generator = specify(module(), {"CHECKS": {"name": lambda n: False}}).Generator()
    with pytest.raises(module().CannotGenerate, match="check of name.*give it VALUES"):
        generator.generate("name")


def test_a_field_is_the_first_node_or_none():
    fields = {"number": (len, int), "name": len, "left": len}
    specification = specify(module(), {"FIELDS": fields})
    found = specification.fields("line", "ab=07,8")
    assert found == {"number": 7, "name": "ab", "left": None}


def test_from_rule_keeps_to_values_and_checks():
    @settings(max_examples=40, derandomize=True, database=None, deadline=None)
    @given(from_rule(module(), "line", semantics=SMALL | {"VALUES": {"name": ["k"]}}))
    def holds(text):
        name, numbers = text.split("=")
        assert name == "k" and max(map(int, numbers.split(","))) <= 50

    holds()


@pytest.mark.parametrize(
    "source, message",
    [
        ("\nVALUES = {", "s.py:2: '{' was never closed"),
        ("\nimport nowhere", "s.py:2: the file raised ModuleNotFoundError"),
        ("\nraise SystemExit(1)", "s.py:2: the file raised SystemExit"),
        ("x = 1", "s.py: it defines none of"),
        ("VALUES = {}\nCHECK = {'name': len}", "s.py:2: CHECK is not read"),
        ("\nfields = {'name': len}", "s.py:2: fields is not read"),
        ("\nCHECKS = []", "s.py:2: CHECKS must be a dict"),
        (
            "CHECKS = {\n'nmae': len}",
            "s.py:2: no rule is named nmae; did you mean name",
        ),
        ("CHECKS = {\n'name': 1}", "s.py:2: the check of name must be a function"),
        ("CHECKS = {\n'DIGIT': len}", "s.py:2: DIGIT is a core rule"),
        ("FIELDS = {\n'name': (len,)}", "s.py:2: the field name must be"),
        ("VALUES = {\n'name': []}", "s.py:2: name must have from 1"),
        ("VALUES = {\n'number': [1]}", "s.py:2: the value 1 of number is not a string"),
        ("VALUES = {\n'name': ['1']}", "s.py:2: the value '1' of name does not match"),
        ("VALUES = {\n'name': lambda r: '1'}", "s.py:2: the value '1' of name"),
        ("def f(r):\n  1 / 0\nVALUES = {'name': f}", "s.py:2: the function for name"),
        ("def f(n):\n  n.nope\nCHECKS = {'name': f}", "s.py:2: on .* AttributeError"),
        ("TOLERATED = {\n'line': 1}", "s.py:2: what is tolerated in line must be"),
        ("TOLERATED = {\n'line': bool}", "s.py:2: .* returned True, not a string"),
    ],
)
def test_a_faulty_file_gets_its_line(tmp_path, monkeypatch, source, message):
    monkeypatch.chdir(tmp_path)
    Path("s.py").write_text(source)
    with pytest.raises(SemanticsError, match=f"^{message}"):
        specification = specify(module(), "s.py")
        specification.Generator().generate("line")
        specification.tolerates("line", "a")


def test_a_file_from_windows_that_imports_its_neighbour(tmp_path):
    (tmp_path / "limit_of_numbers.py").write_text("MOST = 5")
    source = "from limit_of_numbers import MOST\r\nVALUES = {'number': [str(MOST)]}\r\n"
    (tmp_path / "s.py").write_bytes(source.encode("utf-8-sig"))
    assert specify(module(), tmp_path / "s.py").Generator().generate("number") == "5"


@pytest.mark.parametrize(
    "name, message",
    [("rfc3339", "has none of its rules"), ("rfc1", "bundled semantics are rfc3339")],
)
def test_a_bundled_name_that_does_not_fit(name, message):
    with pytest.raises(SemanticsError, match=message):
        specify(module(), name)


def test_a_text_whose_tree_is_too_hard_is_drawn_again():
    class Impatient:
        def __getattr__(self, name):
            return getattr(module(), name)

        def parse(self, rule, text, **limits):
            if "," in text:
                raise module().Undecided("too hard")
            return module().parse(rule, text, **limits)

    generator = specify(Impatient(), SMALL).Generator(0, spread=1)
    assert not any("," in generator.generate("line") for _ in range(10))
    generator = specify(Impatient(), SMALL).Generator(overrides={"line": ["a=1,2"]})
    with pytest.raises(module().CannotGenerate, match="need a tree: too hard"):
        generator.generate("line")


def test_a_strategy_is_a_value_only_for_from_rule():
    semantics = {"VALUES": {"number": integers(100, 999).map(str)}}
    lines = from_rule(module(), "line", semantics=semantics)
    seeded = settings(derandomize=True, database=None)
    assert find(lines, lambda text: True, settings=seeded).endswith("=100")
    with pytest.raises(SemanticsError, match="works only with"):
        specify(module(), semantics).Generator().generate("line")
