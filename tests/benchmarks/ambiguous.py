"""Rows for everyday grammars that give one text very many derivations."""

from tests.benchmarks import inputs
from tests.benchmarks.measuring import cost, matching


def lists(scratch):
    for work, (grammar, rule), make in (
        (
            "IMAP's `COPYUID`, 20,000 numbers",
            ("rfc9051", "response-tagged"),
            inputs.copyuid,
        ),
        ("a filter of 20,000 clauses", inputs.FILTER, inputs.filter_expression),
    ):
        small, large = (matching(grammar, rule, [make(n)], 3) for n in (5000, 20_000))
        yield cost(work, "a quarter of it", large, small.cold)


def counted(scratch):
    for bounded, unbounded, text in (
        ("*998(w / SP)", "*(w / SP)", "some text " * 90),
        ('1*64(1*63ALPHA ["-"])', '1*(1*ALPHA ["-"])', "a" * 250),
    ):
        ours, base = (
            matching(f"s = {body}\nw = 1*ALPHA", "s", [text])
            for body in (bounded, unbounded)
        )
        work = f"`{bounded}` on {len(text)} characters"
        yield cost(work, f"`{unbounded}`", ours, base.cold)
