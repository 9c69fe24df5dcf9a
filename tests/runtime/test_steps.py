"""Everyday inputs stay on the fast path, and the rest pay for their work in steps."""

from functools import cache

import pytest

import abnfc
from tests.benchmarks import inputs
from tests.counting import calls, lines
from tests.shared_data import data_path

WORDS = "\nw = 1*ALPHA"


def load(grammar):
    return abnfc.loads(grammar) if "=" in grammar else abnfc.load(grammar)


shared = cache(load)


def cold_calls(module, job):
    module._AUTOMATON.cache.clear()
    return calls(job)


LISTS = {
    "uid-set": ("rfc9051", "response-tagged", inputs.copyuid),
    "list": ('a = x *("," a)\nx = 1*DIGIT', "a", lambda n: "12," * n + "3"),
    "filter": (*inputs.FILTER, inputs.filter_expression),
    "filter in several rules": (
        't = w [is] [or]\nis = " is " t\nor = " or " t' + WORDS,
        "t",
        inputs.filter_expression,
    ),
}


@pytest.mark.parametrize("name", LISTS)
def test_an_ambiguous_list_has_nothing_to_learn_after_its_first_items(name):
    grammar, rule, make = LISTS[name]
    module, text = shared(grammar), make(5000)
    assert module.accepts(rule, make(30))
    size = module._AUTOMATON.cache.size
    assert module.accepts(rule, text, max_steps=len(text))
    assert module._AUTOMATON.cache.size < size + 20_000


@pytest.mark.parametrize(
    "body, valid, invalid",
    [
        ("*998(w / SP)", "some text " * 90, "a " * 499 + "a"),
        ('1*64(1*63ALPHA ["-"])', "a" * 250, "a-" * 65),
        ('1*4(1*63ALPHA ["-"])', "a" * 252, "a" * 253),
    ],
    ids=["line", "labels", "full labels"],
)
def test_counts_cost_one_step_for_a_character(body, valid, invalid):
    module = load(f"s = {body}{WORDS}")
    assert module.accepts("s", valid, max_steps=len(valid))
    assert not module.accepts("s", invalid, max_steps=len(invalid))
    assert cold_calls(module, lambda: module.match_s(valid)) < 500 * len(valid)


def test_everyday_texts_take_few_calls_beyond_their_loop():
    uri, json = shared("rfc3986"), shared("rfc8259")
    uris, text = inputs.uris(), inputs.international_json(300_000)
    assert cold_calls(uri, lambda: all(map(uri.match_uri, uris))) < 18 * len(uris)
    assert cold_calls(json, lambda: json.match_json_text(text)) < len(text) / 3


def test_address_lists_take_few_calls_to_learn():
    module = abnfc.load(data_path("grammars/email-rfc5322-nodeabnf.abnf"))
    texts = inputs.address_lists()
    work = calls(lambda: all(map(module.match_address_list, texts)))
    assert work < 16 * sum(map(len, texts))


def test_explain_and_end_positions_read_the_text_once(monkeypatch):
    module, text, read = load('r = *"ab"'), "ab" * 5000 + "x", []
    classify = module._GRAMMAR.alphabet.classify
    monkeypatch.setattr(
        module._GRAMMAR.alphabet, "classify", lambda t: read.append(t) or classify(t)
    )
    assert module.explain("r", text).offset == max(module.end_positions("r", text))
    assert "".join(read) == text * 2


# Each with the steps that a character may take.
TREES = {
    "JSON": ("rfc8259", "JSON-text", inputs.nested_json, 30),
    "JSON with long white space": (
        "rfc8259",
        "JSON-text",
        lambda n: (" " * (n // 6)).join("[[],{}]"),
        30,
    ),
    "mailbox": ("rfc5322", "mailbox", lambda n: "a" * n + "@b.example", 30),
    "mail with a long line": ("rfc5322", "message", inputs.message, 100),
    "left recursion": (
        'r = r s / s\ns = "x" / "xx"',
        "r",
        lambda n: "x" * (n // 4),
        1000,
    ),
    "right recursion": (
        'v = "1" / "[" [vs] ws "]"\nvs = ws v ws "," vs / ws v ws [","]\nws = *" "',
        "v",
        lambda n: "[[" + "1, " * (n // 6) + "1]]",
        500,
    ),
}


@pytest.mark.parametrize("name", TREES)
def test_trees_take_steps_and_calls_in_line_with_the_text(name):
    grammar, rule, make, steps = TREES[name]
    module = shared(grammar)

    def work(size):
        text = make(size)
        limit = steps * len(text)
        return cold_calls(module, lambda: module.parse(rule, text, max_steps=limit))

    assert work(16_000) < 4.5 * work(4000)


def test_a_tree_of_toml_pays_for_its_nodes():
    toml, text = abnfc.load(data_path("grammars/toml.abnf")), inputs.toml(50_000)
    assert toml.parse("toml", text, max_steps=40 * len(text)).end == len(text)
    assert toml.parse("toml", text, keep="key", max_steps=8 * len(text)).children
    with pytest.raises(toml.Undecided, match="max_steps"):
        toml.parse("toml", text, max_steps=8 * len(text))


@pytest.mark.parametrize(
    "grammar, rule, make",
    [
        ('s = n ["," s]\nn = 1*DIGIT', "s", lambda n: "1," * (n // 2) + "1"),
        ("rfc9112", "HTTP-message", inputs.request),
    ],
    ids=["list", "cookie"],
)
def test_ambiguity_takes_calls_in_line_with_the_text(grammar, rule, make):
    module = shared(grammar)
    small, large = (
        cold_calls(module, lambda n=n: module.is_ambiguous(rule, make(n)))
        for n in (2000, 8000)
    )
    assert large < 4.5 * small


@pytest.mark.parametrize(
    "grammar",
    ['r = r r / "x"', 'r = *(r / "x")', 'r = r s / s\ns = 1*"x"', 'r = "x" *r *r'],
)
@pytest.mark.parametrize("question", ["parse", "is_ambiguous"])
def test_max_steps_bounds_all_the_work(grammar, question):
    module, limit = load(grammar), 200_000

    def ask():
        try:
            getattr(module, question)("r", "x" * 20_000, max_steps=limit)
        except module.Undecided as error:
            assert error.reason == "limit"

    assert calls(ask) < 10 * limit


@pytest.mark.parametrize("name", ["parse", "is_ambiguous"])
def test_many_rounds_that_may_be_empty_do_not_multiply(name):
    def work(count):
        module = load(f's = {count}e\ne = ["a"]')
        assert len(module.parse("s", "aa").children) == count
        cost = cold_calls(module, lambda: getattr(module, name)("s", "aa"))
        return cost, module._AUTOMATON.cache.size

    (few, little), (many, much) = work(300), work(900)
    assert many < 4 * few and much < 4 * little


def test_a_frame_has_one_outcome_for_the_classes_that_it_does_not_tell_apart():
    automaton = load('s = "(" s ")" / 1*%x61-7A\nt = %s"ab"')._AUTOMATON
    grammar, frames = automaton.grammar, automaton.states.frames
    start = frames.goal(grammar.named("s"), frozenset()).start
    classes = [grammar.alphabet.class_of(char) for char in "ab("]
    assert len(set(classes)) == 3
    a, b, bracket = (frames.outcome(start, cls) for cls in classes)
    assert a is b
    assert a.onward is not bracket.onward


@pytest.mark.parametrize("item", ["1*DIGIT", "n\nn = 1*DIGIT"])
def test_dropping_the_cache_does_not_deepen_an_open_matcher(item):
    first, _, more = item.partition("\n")
    module = load(f'set = {first} *("," set)\n{more}')
    matcher = module.Matcher("set", max_depth=100)
    matcher.feed("1,2,3,4")
    for _ in range(5):
        module._AUTOMATON.cache.clear()
        matcher.feed(",5" * 500)
    assert matcher.complete


def test_the_branches_of_a_wide_alternation_share_what_follows_them():
    def work(width):
        rules = [f'r{n} = "w{n};"' for n in range(width)]
        branches = " / ".join(f"r{n}" for n in range(width))
        module = load("\n".join([f"s = 1*({branches})", *rules]))
        text = "".join(f"w{n};" for n in range(width))
        return calls(lambda: module.match_s(text))

    assert work(400) < 6 * work(100)


def test_a_new_step_does_not_look_at_every_branch():
    def lines_run(width):
        pairs = [(0x1000 + n, 0x5000 + n) for n in range(width)]
        branches = " / ".join(f"%x{a:X}.{b:X}" for a, b in pairs)
        module = load(f's = *({branches} / %x1000-1020 "!" / %x21-7E)')
        text = "".join(chr(a) + chr(b) for a, b in pairs) + "\u1001!x"

        def job():
            assert module.match_s(text)

        count = lines(job, lambda name: not name.startswith("_match_"))
        assert not any(map(module.match_s, ["\u1001\u5002", "\u1021!", "\u5000"]))
        return count

    assert lines_run(1200) < 5 * lines_run(300)


def test_a_rule_with_many_places_finds_each_in_few_lines():
    module = load("s = " + " / ".join(f'"-" "k{n}"' for n in range(600)))

    def job():
        assert module.match_s("-k599") and not module.match_s("-k600")

    assert lines(job, lambda name: name == "_match_s") < 200 * 600
