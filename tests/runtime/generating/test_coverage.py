from abnfc import styles
from tests.counting import calls
from tests.runtime.generating.parts import entry, load

GRAMMAR = 'r = "." / "(" s ")"\ns = "1" / "2" ["3"]'


def test_a_route_leads_to_the_nearest_untaken_branch():
    coverage, start = load(GRAMMAR)._Coverage(100), entry(GRAMMAR)
    coverage.record(set(start.points[0].branches))
    route = coverage.route(start)
    choices = {p.rule.name: b.number for p, b in route.items() if p.kind != "entry"}
    assert choices == {"r": 1, "s": 0}
    assert coverage.untaken(start) == 4


def test_only_a_rules_own_branches_may_count():
    assert styles.generator(load(GRAMMAR), _own_branches_only=True).uncovered("r") == 2


def test_covering_is_linear_in_the_branches():
    def cover(size):
        rules = "".join(f's{n} = "a" / "b"\n' for n in range(size))
        grammar = f"r = {' / '.join(f's{n}' for n in range(size))}\n{rules}"
        generator = load(grammar).Generator(coverage=True)

        def job():
            while generator.uncovered("r"):
                generator.generate("r")

        return calls(job)

    assert cover(120) < 4.5 * cover(30)
