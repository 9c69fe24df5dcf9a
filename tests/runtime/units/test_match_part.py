"""items, frames, states, automaton and cursor."""

from templates.runtime.cursor import _Cursor
from templates.runtime.frames import _ALL_UNKNOWNS, _DONE, _NO_UNKNOWNS
from templates.runtime.items import _Counter, _Frontier, _Item, _Items
from templates.runtime.rules import _END

OPEN, CLOSE, A = 1, 2, 3


def cursor_after(automaton, name, text, allowed=_NO_UNKNOWNS):
    cursor = _Cursor(automaton, automaton.grammar.named(name), allowed, 0, 0)
    cursor.read(text)
    return cursor


def test_a_counted_repetition_goes_on_and_leaves_within_its_counts(grammar, automaton):
    items, word = _Items(grammar, automaton.cache), grammar.named("word")
    counters = [(), (_Counter(0, 1, 3, done=0),), (_Counter(0, 1, 3, done=2),)]
    places = [[m.then.place for m in items.moves(_Item(word, 0, c))] for c in counters]
    assert places == [[1], [1, _END], [_END]]


def test_fewer_rounds_cover_more_only_past_the_minimum(grammar):
    def admitted(low):
        word, frontier = grammar.named("word"), _Frontier()
        items = [_Item(word, 1, (_Counter(0, low, 9, done),)) for done in (2, 3)]
        return [frontier.admits(*item.shape_and_costs()) for item in items]

    assert (admitted(low=1), admitted(low=6)) == ([True, False], [True, True])


def test_a_frame_calls_only_what_it_must_return_from(grammar, automaton):
    frames = automaton.states.frames
    start = frames.goal(grammar.named("nest"), _NO_UNKNOWNS).start
    assert (start.first, start.ends) == (1 << OPEN | 1 << A, False)
    inside = frames.outcome(start, OPEN).onward
    assert frames.outcome(inside, OPEN).calls == [(inside, inside)]
    assert frames.outcome(inside, CLOSE)[1:] == (_DONE, [])
    assert frames.outcome(start, CLOSE).onward is None


def test_the_same_situation_is_the_same_state(automaton):
    first, second, deeper = (
        cursor_after(automaton, "nest", text).state for text in ("(", "(()()", "((")
    )
    assert first is second and (first.depth, deeper.depth) == (1, 2)
    assert automaton.states.successor(first, 0)[0] is automaton.states.dead


def test_left_recursion_needs_no_stack(automaton):
    assert cursor_after(automaton, "sum", "a" * 50).state.depth == 1


def test_a_step_is_learned_for_all_classes_that_act_alike(automaton):
    row = automaton.start_row("word")
    assert row[0] is automaton.states.unlearned.row
    automaton.step(row[-1], 0)
    assert [row[cls] is automaton.states.dead.row for cls in range(4)] == [1, 1, 1, 0]


def test_deep_nesting_is_spilled_and_brought_back(automaton):
    cursor = cursor_after(automaton, "nest", "(" * 500)
    assert cursor.spilled and cursor.state.depth <= automaton.window
    cursor.read(")" * 500)
    assert cursor.is_complete() and not cursor.spilled


def test_a_cursor_stays_before_the_character_that_it_cannot_take(automaton):
    for length in range(1, 40):
        for _ in "cold", "warm":
            cursor = cursor_after(automaton, "sum", "a" * length + ")" + "a" * 20)
            assert (cursor.is_dead, cursor.offset) == (True, length)
            assert cursor.expected().classes == 1 << A


def test_an_unknown_stands_for_nothing_or_for_anything(automaton):
    assert cursor_after(automaton, "open", "(x").is_dead
    lenient = cursor_after(automaton, "open", "(x", _ALL_UNKNOWNS)
    assert lenient.is_complete() and lenient.unknowns_met() == {("open", "<more>")}
