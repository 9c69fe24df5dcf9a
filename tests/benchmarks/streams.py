"""Rows for counted parts: a large one, and very many small ones."""

from functools import partial

from tests.benchmarks.measuring import Row, best, cost, mb, timing

_PARTS = """
parts = *part
part  = size ":" <size octets of *OCTET> ","
size  = 1*DIGIT
"""
_PIECE = bytes(range(256)) * 256
_PIECES = 763  # which make 50 MB


def _in_pieces(count, module):
    matcher = module.Matcher("part")
    matcher.feed(b"%d:" % (count * len(_PIECE)))
    for _ in range(count):
        matcher.feed(_PIECE)
    matcher.feed(b",")
    assert matcher.complete


def counted_body(scratch):
    body = _PIECE * _PIECES
    text = b"%d:%b," % (len(body), body)
    theirs = best(partial(body.translate, _PIECE[255::-1]), 5)

    def verdict(module):
        assert module.accepts("part", text)

    def tree(module):
        assert module.parse("part", text).end == len(text)

    for work, job in (
        ("`accepts`", verdict),
        ("`parse`", tree),
        ("`Matcher`, 64 KB at a time", partial(_in_pieces, _PIECES)),
    ):
        ours = timing(_PARTS, job, 3)
        yield cost(
            f"{work}, a counted body of 50 MB", "`bytes.translate`", ours, theirs
        )
    small = timing(_PARTS, partial(_in_pieces, _PIECES // 10), 1)
    detail = f"peak {mb(ours.peak)} and {mb(small.peak)}"
    work = "the memory of that `Matcher`"
    yield Row(work, "a body of 5 MB", ours.peak / small.peak, detail, is_cost=True)


def counted_parts(scratch):
    def verdict(count, module):
        assert module.accepts("parts", b"5:a,b:c," * count)

    def messages(count, module):
        assert len(module.Reader("part").feed(b"5:a,b:c," * count)) == count

    for work, job in ("`accepts`", verdict), ("`Reader`", messages):
        small, large = (timing(_PARTS, partial(job, n), 2) for n in (1000, 10_000))
        yield cost(f"{work}, 10,000 counted parts", "1,000 parts", large, small.cold)
