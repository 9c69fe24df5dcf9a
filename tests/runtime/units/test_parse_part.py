"""nodes, options, paths, stacks, threads, trails, search and derivations."""

import pytest

from templates.runtime.derivations import _table_from_derivation
from templates.runtime.errors import Undecided, _Budget
from templates.runtime.items import _Item
from templates.runtime.nodes import _node
from templates.runtime.paths import _NeedsSearch, _Push, _View
from templates.runtime.search import _Search
from templates.runtime.stacks import _part_to_spill
from templates.runtime.threads import _TreeAutomaton
from templates.runtime.trails import _Run


@pytest.fixture
def trees(automaton):
    return _TreeAutomaton(automaton)


def spans(text, table):
    todo, found = [_node(text, table)], []
    while todo:
        node = todo.pop()
        found.append((node.rule, node.start, node.end))
        todo += reversed(node.children)
    return found


def finished_run(trees, rule, text, view):
    run = _Run(trees, rule, view, _Budget(0))
    assert run.read(text, trees.alphabet.classify(text)) == len(text) and run.finish()
    return run


def test_a_trail_has_only_the_steps_that_change_a_history(grammar, trees):
    view = _View(frozenset())
    assert finished_run(trees, grammar.named("nest"), "(aaaa(aa)a)", view).trail == []


def test_options_are_in_order_and_pass_unknowns_only_if_lenient(grammar, trees):
    again, close = trees.options.at(_Item(grammar.named("nest"), 1), lenient=False)
    assert (again.callee.name, close.classes) == ("nest", 0b100)
    unknown = _Item(grammar.named("open"), 1)
    assert [len(trees.options.at(unknown, lenient)) for lenient in (0, 1)] == [0, 2]


def test_a_path_opens_only_the_nodes_that_are_kept(grammar, trees):
    def opened(view):
        paths = trees.paths.at(_Item(grammar.named("nest"), 1), view)
        return [[label.name for label in path.marks] for path in paths]

    assert opened(_View()) == [["nest"], ["nest", "word"], []]
    assert opened(_View(frozenset([grammar.named("word")]))) == [[], ["word"], []]


def test_left_recursion_has_no_paths(grammar, trees):
    with pytest.raises(_NeedsSearch):
        trees.paths.at(_Item(grammar.named("sum")), _View())


def test_a_stack_is_spilled_once_it_holds_a_rule_twice(grammar, trees):
    push, view = _Push(1, _Item(grammar.named("nest"), 1)), _View()
    one = trees.stacks.pushed(trees.stacks.bottom(0, view), [push], view)
    two = trees.stacks.pushed(one, [push], view)
    assert two is trees.stacks.pushed(one.below, [push, push], view)
    assert (_part_to_spill([one]), _part_to_spill([two])) == (None, one)


def test_a_thread_that_an_earlier_one_covers_is_dropped(grammar, trees):
    def threads_after(view):
        threads = trees.start(grammar.named("nest"), view)
        for cls in grammar.alphabet.classify("(aaaa"):
            threads = trees.learn(threads, cls).after
        return len(threads.stacks)

    assert threads_after(_View()) < threads_after(_View(every_way=True))


def test_a_trail_and_a_search_lay_out_the_same_table(grammar, automaton, trees):
    rule, text, budget = grammar.named("nest"), "(aaaa())", _Budget(0)
    table = finished_run(trees, rule, text, _View()).table(trees.options.label(rule))
    assert spans(text, table) == [
        ("nest", 0, 8),
        *[("nest", 1, 4), ("word", 1, 4), ("nest", 4, 5), ("word", 4, 5)],
        ("nest", 5, 7),
    ]
    found = _Search(automaton, trees.options, text, budget).preferred(rule)
    assert (
        _table_from_derivation(rule, found, trees.options.label, None, budget) == table
    )


@pytest.mark.parametrize("text, has_two", [("(a())", False), ("(aa)", True)])
def test_both_find_a_second_tree(grammar, automaton, trees, text, has_two):
    rule, budget = grammar.named("nest"), _Budget(0)
    run = finished_run(trees, rule, text, _View(every_way=True))
    search = _Search(automaton, trees.options, text, budget, every_way=True)
    assert run.has_two_trees() == bool(search.two(rule)) == has_two


def test_a_search_pays_from_the_budget(grammar, automaton, trees):
    search = _Search(automaton, trees.options, "a" * 100, _Budget(1000))
    with pytest.raises(Undecided, match="max_steps"):
        search.preferred(grammar.named("sum"))
