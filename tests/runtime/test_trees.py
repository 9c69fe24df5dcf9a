import copy
import pickle

import pytest

import abnfc
from tests.benchmarks import inputs
from tests.shared_data import data_path


def shape(node):
    inside = " ".join(map(shape, node.children)) or node.text
    return f"{node.rule}({inside})"


@pytest.mark.parametrize(
    "grammar, text, tree",
    [
        ('r = a / b\na = "x"\nb = "x"', "x", "r(a(x))"),
        ('r = a a\na = *"x"', "xx", "r(a(xx) a())"),
        ('r = a a "x"\na = *"x"', "xx", "r(a(x) a())"),
        ('r = a a\na = "" / "x"', "x", "r(a() a(x))"),
        ('r = r "+" r / "1"', "1+1+1", "r(r(r(1) r(1)) r(1))"),
        ('r = "1" / r "+" r', "1+1+1", "r(r(1) r(r(1) r(1)))"),
        ('r = r / "x"', "x", "r(x)"),
        ('r = a\na = r / b\nb = "x"', "x", "r(a(b(x)))"),
        ('r = 3a\na = ["x"]', "x", "r(a(x) a() a())"),
        ('r = 1000000000a\na = ["x"]', "x", "r(a(x) a() a() a())"),
        ("r = DIGIT a\na = ALPHA", "1x", "r(a(x))"),
    ],
)
def test_choice_of_tree(grammar, text, tree):
    assert shape(abnfc.loads(grammar).parse("r", text)) == tree


def test_taking_a_uri_apart():
    uri = abnfc.load("rfc3986")
    tree = uri.parse("uri", "http://192.0.2.1:8080/a/b")
    assert [child.rule for child in tree.find("HOST").children] == ["IPv4address"]
    assert tree.find("port").text == "8080"
    assert [node.text for node in tree.find_all("segment")] == ["a", "b"]
    assert tree.find("query") is None
    assert uri.parse("URI", b"x://h").find("host").text == b"h"
    assert uri.is_ambiguous("host", "192.0.2.1") and not uri.is_ambiguous("host", "a.b")


@pytest.mark.parametrize(
    "count, text, expected",
    [
        ("1*3", "", True),
        ("3", "", False),
        ("3", "x", True),
        ("5000", "", False),
        ("5000", "x", True),
        ("5000*5001", "", True),
    ],
)
def test_empty_rounds_count_towards_ambiguity(count, text, expected):
    assert abnfc.loads(f'r = {count}a\na = ["x"]').is_ambiguous("r", text) == expected


def test_rejection_and_doubt():
    module = abnfc.loads('r = "a" / "b" <more> / s / "c" <more>\ns = "c"')
    with pytest.raises(module.ParseError) as caught:
        module.parse("r", "ax")
    assert isinstance(caught.value, ValueError)
    assert pickle.loads(pickle.dumps(caught.value)).mismatch.offset == 1
    with pytest.raises(module.Undecided):
        module.parse("r", "bx")
    with pytest.raises(module.Undecided):
        module.is_ambiguous("r", "c")
    assert not module.is_ambiguous("r", "a") and not module.is_ambiguous("r", "z")


@pytest.mark.parametrize(
    "grammar, text",
    [
        ('r = "(" r ")" / "x"', "(" * 100_000 + "x" + ")" * 100_000),
        ('r = r "x" / "x"', "x" * 100_001),
        ('r = "x" r / "x"', "x" * 100_001),
    ],
    ids=["nested", "left", "right"],
)
def test_deep_trees_never_recurse(grammar, text):
    tree = abnfc.loads(grammar).parse("r", text)
    assert len(tree.find_all("r")) == 100_001
    assert pickle.loads(pickle.dumps(tree)) == copy.copy(tree) != tree.children[0]
    assert repr(tree).startswith(f"<Node r 0:{len(text)} ")


def test_work_is_linear_on_json():
    json = abnfc.load("rfc8259")
    for text in "[" + '{"a": [1.5, "xy"]},\n   ' * 500 + "1]", (" " * 3000).join(
        "[[],{}]"
    ):
        assert json.parse("JSON-text", text, max_steps=200 * len(text)).end == len(text)
    with pytest.raises(json.Undecided, match="max_steps"):
        json.parse("JSON-text", text, max_steps=2 * len(text))


@pytest.mark.parametrize("size", [5_000, 50_000])
def test_work_is_linear_on_toml(size):
    toml, text = abnfc.load(data_path("grammars/toml.abnf")), inputs.toml(size)
    assert toml.parse("toml", text, max_steps=100 * len(text)).end == len(text)
    with pytest.raises(toml.Undecided, match="max_steps"):
        toml.parse("toml", text, max_steps=10 * len(text))


def test_work_is_linear_on_right_recursive_lists():
    module = abnfc.loads(
        'v = "1" / "[" [vs] ws "]"\nvs = ws v ws "," vs / ws v ws [","]\nws = *" "'
    )
    text = "[[" + "1, " * 3000 + "1]]"
    assert len(module.parse("v", text, max_steps=500 * len(text)).find_all("v")) == 3003
