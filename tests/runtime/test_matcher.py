import copy
import tracemalloc

import pytest

import abnfc
from tests.benchmarks import inputs
from tests.counting import calls


@pytest.fixture(scope="module")
def module():
    return abnfc.loads('r = 1*"ab" ["."]\nopen = "a" [ "b" <more> "!" ]')


def fed(module, rule, *pieces, **options):
    matcher = module.Matcher(rule, **options)
    for piece in pieces:
        matcher.feed(piece)
    return matcher


@pytest.mark.parametrize(
    "text, complete, can_continue, dead_at",
    [
        ("", False, True, None),
        ("aba", False, True, None),
        ("abab", True, True, None),
        ("ab.", True, False, None),
        ("ab.ab", False, False, 3),
    ],
)
def test_the_questions(module, text, complete, can_continue, dead_at):
    matcher = fed(module, "r", *text)
    assert (matcher.complete, matcher.can_continue) == (complete, can_continue)
    assert (matcher.mismatch and matcher.mismatch.offset) == dead_at
    assert matcher.explain() == module.explain("r", text)


def test_ends_must_be_asked_for(module):
    assert fed(module, "r", "a", "bab", ".x", record_ends=True).ends == {2, 4, 5}
    with pytest.raises(ValueError, match="record_ends"):
        _ = fed(module, "r", "ab").ends


def test_a_copy_goes_on_by_itself(module):
    first = fed(module, "r", "ab", record_ends=True)
    second, third = first.copy(), copy.copy(first)
    second.feed("ab")
    third.feed("x")
    assert (first.ends, second.ends) == ({2}, {2, 4})
    assert first.complete and third.mismatch.found == "x"


def test_an_unknown_matters_only_while_the_answer_depends_on_it(module):
    matcher = fed(module, "open", "ab", "q")
    assert not matcher.complete and matcher.can_continue and not matcher.mismatch
    matcher.feed("!")
    with pytest.raises(module.Undecided, match="<more>"):
        _ = matcher.complete
    matcher.feed("q")
    assert not matcher.complete


def test_a_limit_is_never_a_rejection(module):
    matcher = fed(module, "r", *["ab"] * 9, "x", max_steps=10)
    for question in "complete", "can_continue", "mismatch":
        with pytest.raises(module.Undecided, match="max_steps"):
            getattr(matcher, question)


def test_octets_of_any_kind_but_never_beside_str(module):
    matcher = fed(module, "r", b"a", bytearray(b"ba"), memoryview(b"b"))
    assert matcher.complete
    for piece in "ab", 5:
        with pytest.raises(TypeError):
            matcher.feed(piece)
    assert matcher.complete


def test_a_mismatch_knows_its_line_across_pieces():
    json, text = abnfc.load("rfc8259"), "[\n" + "1, " * 40 + "\n 2, x, 3]\n"
    for size in 1, 7, 64:
        pieces = [text[at : at + size] for at in range(0, len(text), size)]
        assert fed(json, "JSON-text", *pieces).mismatch == json.explain(
            "JSON-text", text
        )


def test_work_for_a_piece_and_memory_do_not_grow_with_the_text():
    http, piece = abnfc.load("rfc9112"), "Name: " + "v" * 56 + "\r\n"
    matcher = fed(http, "HTTP-message", inputs.request(100)[:-2], piece, piece)
    early = calls(lambda: matcher.feed(piece))
    tracemalloc.start()
    for _ in range(1000):
        matcher.feed(piece)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 5000 and calls(lambda: matcher.feed(piece)) == early
    matcher.feed("\r\n")
    assert matcher.complete


def test_octets_cannot_go_on_to_a_higher_character():
    module = abnfc.loads('s = "a" %x100')
    assert fed(module, "s", "a").can_continue
    assert not fed(module, "s", b"a").can_continue


def test_after_an_interrupt_it_does_not_answer_for_half_a_piece(module):
    class Interrupted(str):
        def __getitem__(self, part):
            if part.start:
                raise KeyboardInterrupt
            return str(self)[part]

    matcher = module.Matcher("r")
    with pytest.raises(KeyboardInterrupt):
        matcher.feed(Interrupted("ab" * 100_000 + "!"))
    with pytest.raises(module.Undecided, match="interrupted"):
        assert matcher.complete


def test_an_undecided_answer_gives_the_place_as_accepts_does():
    module = abnfc.loads('s = *(ALPHA / LF) "=" <more> "!"')
    matcher = module.Matcher("s")
    for piece in "a\nb", "c=?", "\n!":
        matcher.feed(piece)
    for question in matcher.explain, lambda: module.match_s("a\nbc=?\n!"):
        with pytest.raises(module.Undecided, match=r"^line 2, column 4: "):
            question()
