from tests.runtime.generating.parts import entry, load


def noted_draw(grammar):
    module, literals = load(grammar), {}
    draw = module._NotedDraw(
        module.Generator(spread=0)._settings, entry(grammar), literals
    )
    return draw, draw.run(), literals


def test_a_draw_notes_the_slips_that_the_grammar_suggests():
    draw, text, literals = noted_draw('r = %s"id" 2*3"." s\ns = %x35-36')
    assert text in ("id..5", "id..6") and list(literals) == ["id", "."]
    assert draw.rule_spans == [range(3, 4), range(4)]
    assert draw.slips == {
        "case": [(0, 1, ["ID", "Id"])],
        "too few": [(2, 3, [""])],
        "too many": [(2, 3, ["..."])],
        "range": [(3, 4, ["4", "7"])],
    }


def test_a_huge_maximum_is_not_passed():
    assert "too many" not in noted_draw('r = 1*65535"."')[0].slips


def test_twins():
    assert load('r = "."')._twins("1") == ["\xb9", "\uff11", "\u0661"]
