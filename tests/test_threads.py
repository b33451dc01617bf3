import itertools

import pytest

from harness.support.threads import AHEAD, in_threads, read_ahead


def test_results_keep_their_order_and_an_error_comes_in_its_turn():
    results = in_threads(lambda number: 60 // (20 - number), range(30))
    assert list(itertools.islice(results, 20)) == [60 // (20 - number) for number in range(20)]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_only_a_few_items_are_read_ahead():
    numbers = itertools.count()
    items = read_ahead(numbers, 1000)
    assert [next(items), next(items)] == [0, 1]
    items.close()
    assert next(numbers) <= AHEAD + 2
