import itertools
from concurrent.futures import CancelledError

import pytest

from harness.support.progress import shared_progress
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


def test_a_thread_that_advances_a_bar_is_stopped_once_its_caller_has_left():
    with pytest.raises(KeyboardInterrupt), shared_progress("Work", 10) as advance:
        advance()
        raise KeyboardInterrupt
    with pytest.raises(CancelledError):
        advance()
