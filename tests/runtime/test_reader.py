"""`Reader`: one tree for each message of a stream."""

import tracemalloc
from functools import cache

import pytest

import abnfc

load = cache(abnfc.loads)

NETSTRING = 'm = size ":" <size octets of *OCTET> ","\nsize = 1*DIGIT'
LINE = "m = 1*ALPHA CRLF *(SP 1*ALPHA CRLF)"


def texts(trees):
    return [tree.text for tree in trees]


@pytest.mark.parametrize("size", [1, 2, 3, 7, 1000])
@pytest.mark.parametrize(
    "grammar, messages",
    [
        (NETSTRING, [b"2:a,,", b"0:,", b"11:1:a,1:b,2:c,"]),
        (LINE, ["a\r\n b\r\n", "c\r\n", "d\r\n e\r\n"]),
        ('m = "a" / "abc" / "b"', ["a", "b", "abc", "a", "b"]),
        ('m = m "+1" / "1"', ["1+1", "1", "1+1+1"]),
        ('m = "(" *m ")"', ["(" * 300 + ")" * 300, "()"]),
    ],
    ids=["counted", "continued lines", "going back", "left recursion", "deep"],
)
def test_any_cutting_gives_the_same_messages(grammar, messages, size):
    module, stream, trees = load(grammar), messages[0][:0].join(messages), []
    reader = module.Reader("m")
    for start in range(0, len(stream), size):
        trees += reader.feed(stream[start : start + size])
    assert trees + reader.close() == [module.parse("m", each) for each in messages]


def test_a_message_comes_as_soon_as_nothing_more_could_belong_to_it():
    reader = load(NETSTRING).Reader("m")
    assert [texts(reader.feed(piece)) for piece in ("1:a", ",")] == [[], ["1:a,"]]
    reader = load(LINE).Reader("m")
    assert [texts(reader.feed(piece)) for piece in ("a\r\n", "b")] == [[], ["a\r\n"]]
    reader = load('m = n "=" <same n>\nn = 1*DIGIT').Reader("m")
    assert texts(reader.feed("12=12")) == ["12=12"]


def test_pipelined_requests_and_a_response_that_runs_to_the_end():
    request = b"PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"
    reader = abnfc.load("http").Reader("HTTP-message", keep="message-body")
    assert (
        texts(reader.feed(request * 2 + b"HTTP/1.0 200 OK\r\n\r\nall")) == [request] * 2
    )
    (response,) = reader.close()
    assert texts(response.children) == [b"all"]


def test_messages_come_before_the_error_which_then_stays():
    module = load(NETSTRING)
    reader = module.Reader("m")
    assert texts(reader.feed("1:\n,1:ab,")) == ["1:\n,"]
    for call in lambda: reader.feed("0:,"), reader.close:
        with pytest.raises(module.ParseError) as caught:
            call()
        assert caught.value.mismatch[1:6] == (7, 2, 5, ('","',), "b")


def test_close_refuses_an_unfinished_message_but_not_an_empty_stream():
    module = load(NETSTRING)
    assert module.Reader("m").close() == []
    reader = module.Reader("m")
    reader.feed(b"5:ab")
    with pytest.raises(module.ParseError, match="expected 3 more octets"):
        reader.close()


def test_an_empty_match_is_no_message():
    module = load('m = *"a"')
    with pytest.raises(module.ParseError, match='found "b"'):
        module.Reader("m").feed("b")


def test_max_steps_limits_each_message_and_not_the_stream():
    module = load(NETSTRING)
    reader = module.Reader("m", max_steps=1000)
    assert len(reader.feed(b"3:abc," * 1000)) == 1000
    assert reader.feed(b"%d:" % 10**30 + b"x" * 900) == []
    with pytest.raises(module.Undecided, match="max_steps = 1,000"):
        reader.feed(b"x" * 100)


def test_only_the_current_message_is_kept():
    reader, piece = load(NETSTRING).Reader("m"), b"xx,9000:" + b"x" * 8998
    reader.feed(piece[3:])
    tracemalloc.start()
    count = sum(len(reader.feed(bytearray(piece))) for _ in range(300))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 300 and peak < 20 * len(piece)


def test_a_message_that_depends_on_an_unknown_is_undecided():
    module = load('m = "a" / "b" <more>')
    reader = module.Reader("m")
    assert texts(reader.feed("aab?")) == ["a", "a"]
    with pytest.raises(module.Undecided, match="<more>"):
        reader.close()


def test_str_and_bytes_do_not_mix():
    reader = load(NETSTRING).Reader("m")
    reader.feed("1")
    with pytest.raises(TypeError, match="both str and bytes"):
        reader.feed(b":")


def test_close_raises_for_a_tail_even_if_it_completes_a_message():
    module = load('m = "a" / "abc"')
    reader = module.Reader("m")
    assert reader.feed("ab") == []
    with pytest.raises(module.ParseError) as raised:
        reader.close()
    assert texts(raised.value.messages) == ["a"]
