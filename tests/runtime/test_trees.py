import copy
import pickle

import pytest

import abnfc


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
        ('r = r "x" / "x"', "x" * 20_001),
        ('r = "x" r / "x"', "x" * 100_001),
    ],
    ids=["nested", "left", "right"],
)
def test_deep_trees_never_recurse(grammar, text):
    tree = abnfc.loads(grammar).parse("r", text)
    levels = text.count("(") + text.count("x")
    assert len(tree.find_all("r")) == levels
    assert tree.transform({"r": lambda node, below: 1 + sum(below)}) == levels
    assert pickle.loads(pickle.dumps(tree)) == copy.copy(tree) != tree.children[0]
    assert repr(tree).startswith(f"<Node r 0:{len(text)} ")


def test_keep_leaves_the_root_and_the_named_rules():
    uri = abnfc.load("rfc3986")
    tree = uri.parse("URI", "x://h:1/a/b", keep=["Authority", "port", "segment"])
    assert shape(tree) == "URI(authority(port(1)) segment(a) segment(b))"
    assert shape(uri.parse("URI", "x:", keep=[])) == "URI(x:)"
    assert shape(uri.parse("URI", "x:", keep="scheme")) == "URI(scheme(x))"
    with pytest.raises(KeyError, match="hots"):
        uri.parse("URI", "x:", keep=["hots"])


def test_captures():
    uri = abnfc.load("rfc3986")
    names = ["Host", "port", "query", "segment", "URI"]
    assert uri.captures("URI", "x://h:/a/b", names) == {
        "Host": "h",
        "port": "",
        "query": None,
        "segment": "a",
        "URI": "x://h:/a/b",
    }
    assert uri.captures("URI", memoryview(b"x://h"), iter(["host"])) == {"host": b"h"}
    with pytest.raises(uri.ParseError):
        uri.captures("URI", "x://h h", ["host"])
    with pytest.raises(KeyError, match="hots"):
        uri.captures("URI", "x:", ["hots"])


def test_a_borrowed_rule_answers_to_both_its_names():
    http = abnfc.load("rfc9110")
    tree = http.parse("Host", "a.example:80")
    assert tree.find("rfc3986.host").text == tree["RFC3986.host"].text == "a.example"
    assert tree["host"] == tree and tree["reg-name"].text == "a.example"
    assert http.captures("Host", "h:1", ["rfc3986.host"]) == {"rfc3986.host": "h"}
    with pytest.raises(KeyError, match="IPv6address"):
        tree["IPv6address"]


def test_transform_passes_values_up_through_rules_without_a_function():
    tree = abnfc.load("rfc8259").parse("JSON-text", "[1, [20, 3], []]")
    functions = {"Number": lambda n, _: int(n.text), "array": lambda _, below: below}
    assert tree["array"].transform(functions) == [1, [20, 3], []]
    assert tree.transform(functions) == [[1, [20, 3], []]]


def test_a_tree_outlives_its_buffer():
    buffer = bytearray(b"x://h")
    tree = abnfc.load("rfc3986").parse("URI", buffer)
    buffer.clear()
    assert tree["host"].text == b"h"
