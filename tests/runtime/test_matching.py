import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import abnfc
from tests.counting import calls

N = 100_000
SUM = "+".join("1" * N)


@pytest.fixture
def json():
    return abnfc.load("rfc8259")


STRESS = {
    "nested stars": ('r = *(*"a") "b"', "a" * N + "b", "a" * N),
    "nested stars in rules": ('r = *s "b"\ns = *"a"', "a" * N + "b", "a" * N),
    "overlapping branches": ('r = *("a" / "aa") "b"', "a" * N + "b", "a" * N),
    "left recursion": ('r = r "+" "1" / "1"', SUM, SUM + "+"),
    "right recursion": ('r = "1" "+" r / "1"', SUM, SUM + "+"),
    "both recursions": ('r = r "+" r / "1"', SUM[:199], SUM[:200]),
    "huge count of an option": ('r = 1000000000*["a"]', "aaa", "b"),
    "huge count of a nullable rule": ('r = 1000000000s\ns = ["a"]', "aaa", "b"),
    "huge count": ('r = 1000000000*"a" / "b"', "b", "aaa"),
    "count of an option": ('r = 3*3["a"]', "aa", "aaaa"),
    "count of an option, empty": ('r = 3*3["a"]', "", "aaaa"),
    "long exact count": ('r = 3000("a" / "bc")', "abc" * 1500, "abc" * 1499 + "a"),
}


@pytest.mark.parametrize("name", STRESS)
def test_what_breaks_other_tools(name):
    grammar, valid, invalid = STRESS[name]
    module = abnfc.loads(grammar)
    # A step for each character and little more, except for the cubic grammar.
    limit = 2_000_000 if name == "both recursions" else 3 * N
    assert module.accepts("r", valid, max_steps=limit)
    assert not module.accepts("r", invalid, max_steps=limit)


def test_extreme_json(json):
    assert json.match_json_text("[" * N + "]" * N)
    assert not json.match_json_text("[" * N + "]" * (N - 1))
    assert not json.match_json_text("[" * N + "]" * (N + 1))
    assert json.match_json_text('{"a": [ ' * N + "1" + " ] }" * N)
    assert json.match_json_text(
        (" " * N).join(["", "[", "[", "1", ",", "{", "}", "]", "]", ""])
    )
    assert json.match_json_text('"' + "x\u00e9\U0001f600y" * 250_000 + '"')
    assert len(json._AUTOMATON.states._states) < 2000


def test_unknowns_matter_only_when_the_answer_depends_on_them():
    module = abnfc.loads('s = "a" / "b" <more> "!" / "c" <other>')
    assert [module.match_s(text) for text in ("a", "z", "bq")] == [True, False, False]
    with pytest.raises(module.Undecided):
        module.match_s("c")
    with pytest.raises(module.Undecided, match="on <more> in rule s, which"):
        module.match_s("bq!")
    assert not issubclass(module.Undecided, ValueError)
    assert not issubclass(module.CannotGenerate, ValueError)


@pytest.mark.parametrize(
    "terminal", ["%x110000", "%x110000-120000", "%xD800", "%xD800-DFFF"]
)
def test_a_terminal_without_a_scalar_value_is_unknown(terminal):
    module = abnfc.loads(f'r = "a" / "b" {terminal}')
    assert module.match_r("a") and not module.match_r("c")
    with pytest.raises(module.Undecided, match=terminal):
        module.match_r("bx")
    assert {module.generate_r(seed).lower() for seed in range(9)} == {"a"}


def test_case_folds_in_ascii_only():
    module = abnfc.loads('r = "k" / "ss" / %s"x" / %i"y"')
    texts = ["K", "\u212a", "sS", "s\u017f", "x", "X", "Y"]
    assert [text for text in texts if module.match_r(text)] == ["K", "sS", "x", "Y"]


def test_bytes_are_octets():
    module = abnfc.loads("r = %xC3 %x80-BF / %x20AC")
    assert module.match_r("\u00e9".encode()) and not module.match_r("\u00e9")
    assert module.match_r("\u20ac") and not module.match_r("\u20ac".encode())
    assert module.match_r(bytearray(b"\xc3\xa9"))
    assert module.match_r(memoryview(b"\xc3\xa9"))
    assert module.match_r(memoryview(b"\xc3-\xa9")[::2])
    assert module.explain("r", memoryview(b"\xc3\xa9").cast("H")) is None
    with pytest.raises(TypeError):
        module.match_r(["a"])


def test_more_classes_than_fit_in_a_byte():
    pairs = [chr(0x4E00 + n) + chr(0x6000 + n) for n in range(300)]
    module = abnfc.loads(
        "r = " + " / ".join(f"%x{ord(a):X}.{ord(b):X}" for a, b in pairs)
    )
    assert all(map(module.match_r, pairs))
    assert not module.match_r(pairs[299][0] + pairs[43][1])


def test_limits_are_undecided_whatever_the_cache_holds(json):
    nested = "[" * 60 + "]" * 60
    for _ in "cold", "warm":
        for depth in 5, 59:
            with pytest.raises(json.Undecided, match="max_depth"):
                json.accepts("JSON-text", nested, max_depth=depth)
        with pytest.raises(json.Undecided, match="max_steps"):
            json.accepts("JSON-text", nested, max_steps=119)
        assert json.accepts("JSON-text", nested, max_steps=120, max_depth=63)
        assert json.accepts("JSON-text", nested, max_steps=0, max_depth=0)
        assert not json.accepts("JSON-text", "x" + nested, max_steps=5)


def test_hopeless_input_is_given_up(json):
    with pytest.raises(json.Undecided, match="max_depth = 1,000,000"):
        json.match_json_text("[" * 10_000_000)
    cubic = abnfc.loads('s = s "+" s "+" s / s "+" s "!" / "1"')
    for _ in "cold", "warm":
        with pytest.raises(cubic.Undecided, match="max_steps"):
            cubic.accepts("s", SUM, max_steps=200_000)
    assert cubic.match_s("1+1+1")
    counter = abnfc.loads('r = *1000000000"a"')
    with pytest.raises(counter.Undecided, match="max_steps"):
        counter.accepts("r", "a" * 20_000, max_steps=100_000)


def test_an_interrupt_anywhere_leaves_the_module_sound():
    module = abnfc.loads('r = "(" *r ")" / 2*3s\ns = s "b" / "a"')
    texts = {"(aab(aa))": True, "(a)": False, "(" * 30 + ")" * 30: True, "aaaa": False}

    def interrupt_after(lines):
        def trace(frame, event, arg):
            nonlocal lines
            if frame.f_globals is not vars(module):
                return None
            lines -= event == "line"
            if lines == 0:
                raise KeyboardInterrupt
            return trace

        return trace

    before = sys.gettrace()
    for lines in range(1, 3000, 13):
        module._AUTOMATON.cache.clear()
        with pytest.raises(KeyboardInterrupt):
            sys.settrace(interrupt_after(lines))
            try:
                list(map(module.match_r, texts))
            finally:
                sys.settrace(before)
        assert {text: module.match_r(text) for text in texts} == texts


def test_threads_share_a_cache_that_keeps_being_dropped(json):
    generator = json.Generator(size=80)
    cases = [(generator.generate("JSON-text"), True) for _ in range(60)]
    cases += [(generator.near_miss("JSON-text"), False) for _ in range(60)]
    json._AUTOMATON.cache.limit = 50_000
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            verdicts = list(pool.map(json.match_json_text, [text for text, _ in cases]))
    finally:
        sys.setswitchinterval(interval)
    assert verdicts == [verdict for _, verdict in cases]


def test_the_cache_stays_under_its_cap():
    module = abnfc.loads('r = *1000000"a"')
    module._AUTOMATON.cache.limit = 100_000
    assert module.match_r("a" * 5000)
    assert sum(len(table) for table, _ in module._AUTOMATON.cache._tables) < 400


def test_undecided_gives_its_reason():
    module = abnfc.loads('r = 1*"a" <more>')
    for limits, reason in ({}, "unknown"), ({"max_steps": 1}, "limit"):
        with pytest.raises(module.Undecided) as caught:
            module.accepts("r", "aaa", **limits)
        assert pickle.loads(pickle.dumps(caught.value)).reason == reason


def test_an_undecided_call_leaves_other_rules_as_quick_as_before():
    module = abnfc.loads('r = <more>\ns = *"a"')
    assert not module.match_s("aab")
    before = calls(lambda: module.match_s("aab"))
    with pytest.raises(module.Undecided):
        module.match_r("a")
    assert calls(lambda: module.match_s("aab")) == before


def test_end_positions():
    module = abnfc.loads('r = *"ab" ["a"]\ns = "a" [ "b" <more> ]')
    assert module.end_positions("R", "xababx", 1) == {1, 2, 3, 4, 5}
    assert module.end_positions("s", "ax") == {1}
    with pytest.raises(module.Undecided, match="<more>"):
        module.end_positions("s", "abx")
    with pytest.raises(IndexError):
        module.end_positions("r", "a", -1)


def test_an_unknown_rule_is_no_rejection(json):
    with pytest.raises(KeyError, match="nope"):
        json.accepts("nope", "1")


def test_explain(json):
    assert json.explain("JSON-text", "[]") is None
    mismatch = json.explain("JSON-text", '{\n\t"a": 1.x,\n}')
    assert (mismatch.offset, mismatch.line, mismatch.column, mismatch.found) == (
        10,
        2,
        9,
        "x",
    )
    assert str(mismatch) == (
        'line 2, column 9: expected "0" to "9", found "x"\n  \\t"a": 1.x,\n           ^'
    )
    assert pickle.loads(pickle.dumps(mismatch)) == mismatch
    mismatch = json.explain("JSON-text", b"[" * 100 + b"]" * 99)
    assert (mismatch.offset, mismatch.found) == (199, None)
    assert mismatch.expected == ("tab", "LF", "CR", "space", '","', '"]"')
    assert json.explain("true", "true!").expected == ("end of input",)


def test_explain_ignores_branches_that_match_nothing():
    module = abnfc.loads('r = "ab" never / "c"\nnever = "x" never')
    mismatch = module.explain("r", "abx")
    assert (mismatch.offset, mismatch.expected) == (0, ('"C"', '"c"'))
    assert "expected nothing" in str(module.explain("never", "x"))
