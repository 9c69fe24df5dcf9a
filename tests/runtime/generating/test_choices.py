from tests.runtime.generating.parts import entry, load


def costs_of_x(grammar):
    """How many times "x" is needed at least: by the rule, and more by each first branch."""
    start = entry(grammar)
    points = [start]
    for point in points:
        points += {p for b in point.branches for p in b.parts} - set(points)
    branches = [branch for point in points for branch in point.branches]
    costs = load(grammar)._least_costs(branches, lambda b: b.texts.count("x"))
    extras = [costs.extra(b) for b in start.points[0].branches if b in costs.of_branch]
    return costs.of_point.get(start), extras


def test_costs_add_along_a_branch_and_multiply_in_a_loop():
    assert costs_of_x('r = s s / 5s / s "x" s\ns = "x"') == (2, [0, 3, 1])


def test_a_branch_that_never_ends_has_no_cost():
    assert costs_of_x('r = "x" r / "x" / s\ns = "x" s') == (1, [1, 0])


def test_costs_stop_growing():
    grammar = 'r = 99999999999(99999999999(99999999999"x"))'
    assert costs_of_x(grammar)[0] == load(grammar)._MAX_COST
