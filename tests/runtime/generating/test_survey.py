from tests.runtime.generating.parts import entry, load


def test_each_branch_is_recorded_once_with_all_that_is_in_it():
    start = entry('r = "<" ("a" s / DIGIT ["-" s])\ns = "s"')
    choice, option = start.points.values()
    letter, digit = choice.branches
    assert (start.branches[0].texts, start.branches[0].parts) == (["<"], [choice])
    assert (letter.texts, [p.rule.name for p in letter.parts]) == (["a"], ["s"])
    assert letter.varies_case and not digit.varies_case
    assert (digit.chars, digit.parts) == ([("0-9",)], [option])
    assert [branch.texts for branch in option.branches] == [[], ["-"]]


def test_what_follows_a_loop_is_not_part_of_its_round():
    start = entry('r = 2*5"." "!"')
    [round_] = (loop := start.points[0]).branches
    assert (loop.low, loop.high, round_.rounds, round_.texts) == (2, 5, 2, ["."])
    assert start.branches[0].texts == ["!"]


def test_prose_and_wide_characters_are_obstacles():
    choice = entry('r = "." / <words> / %x100', top=0xFF).points[0]
    assert [branch.obstacle for branch in choice.branches] == [
        "",
        "<words> in rule r",
        "a character that is not an octet in rule r",
    ]


def test_ranges_have_no_surrogates():
    ranges = load('r = "."')._scalar_ranges(("\ud7fe-\ue001",), 0xE000)
    assert ranges == [range(0xD7FE, 0xD800), range(0xE000, 0xE001)]
