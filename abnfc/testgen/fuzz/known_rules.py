"""Whether a disagreement lies within one rule, for the known entries that name one."""

from collections.abc import Callable, Mapping

from abnfc.testgen.fuzz.fault_location import locate
from abnfc.testgen.fuzz.fuzz_model import Answer, FuzzCase, Oracle
from abnfc.testgen.semantics.violations import nodes_of


def lies_within(
    rule: str,
    case: FuzzCase,
    oracle: Oracle,
    ask: Callable[[str], Answer],
    harmless: Mapping[str, str],
) -> bool:
    """`harmless` has, by rule, a text with which the subject has no trouble."""
    if not case.valid:
        fault = locate(oracle, case.text)
        if not fault or not (tree := oracle.tree(fault.mended)):
            return False
        return any(fault.lies_in(node.start, node.end) for node in nodes_of(tree, rule))
    tree = oracle.tree(case.text)
    if not tree or not (nodes := nodes_of(tree, rule)):
        return False
    if (other := harmless.get(nodes[0].rule)) is None:
        return True  # the subject never got this rule right
    # It lies within if it goes away when nothing else is changed.
    parts, done = [], 0
    for node in nodes:
        if node.start >= done:
            parts += [case.text[done : node.start], other]
            done = node.end
    text = "".join([*parts, case.text[done:]])
    return FuzzCase(text, oracle.verdict(text), ask(text)).agreed
