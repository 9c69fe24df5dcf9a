from tests.runtime.generating.parts import entry, load


def noted_draw(grammar):
    module, literals = load(grammar), {}
    draw = module._NotedDraw(
        module.Generator(spread=0)._settings, entry(grammar), literals
    )
    return draw, draw.run(), literals


def openings(draw):
    return [(each.__name__, site.start, site.end) for each, site in draw.openings]


def test_a_draw_notes_the_mutations_that_the_grammar_suggests():
    draw, text, literals = noted_draw('r = %s"id" 2*3"." s\ns = %x35-36')
    assert text in ("id..5", "id..6") and list(literals) == ["id", "."]
    assert draw.rule_spans == [range(3, 4), range(4)]
    assert openings(draw) == [
        ("_in_another_case", 0, 1),
        ("_too_few_rounds", 1, 3),
        ("_too_many_rounds", 1, 3),
        ("_outside_range", 3, 4),
    ]


def test_a_huge_maximum_is_not_passed():
    assert openings(noted_draw('r = 1*65535"."')[0]) == [("_too_few_rounds", 0, 1)]
