import random

from abnfc.grammar.characters import Partition
from abnfc.grammar.model import MAX_CODE_POINT, merged


def test_a_class_is_what_no_set_tells_apart():
    rng = random.Random(0)
    for _ in range(50):
        ends = ([sorted(rng.choices(range(30), k=2)) for _ in "ab"] for _ in "abcd")
        sets = [merged([(low, high) for low, high in each]) for each in ends]
        partition, first = Partition(sets), {}
        for code in range(32):
            within = tuple(any(a <= code <= b for a, b in each) for each in sets)
            stretch = partition.stretch(code)
            assert partition.classes[stretch] == first.setdefault(within, code)
            assert within == tuple(partition.mask(s) >> stretch & 1 for s in sets)


def test_no_stretch_starts_beyond_the_last_code_point():
    partition = Partition([everything_above := ((5, MAX_CODE_POINT),)])
    assert partition.starts == [0, 5]
    assert partition.mask(everything_above) == 0b10
