"""`Pool(0)`, which uses no worker processes."""

import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from docsort.errors import BlankError, DocumentError, EngineError
from docsort.workers.pool import Pool


def throw(_, error):
    if error:
        raise error
    return "sound"


def test_items_run_here_lazily_and_in_order():
    pool, done = Pool(0), []
    pool.warm(1, lambda: done.append("warmed"))
    answers = pool.map(
        lambda state, n: done.append(n) or (state + n, os.getpid()), 10, itertools.count(), seconds=1
    )
    assert list(itertools.islice(answers, 3)) == [(n, os.getpid()) for n in (10, 11, 12)]
    assert (pool.jobs, done) == (1, [0, 1, 2])


def test_errors_are_treated_as_in_workers():
    blank, fault, sound = Pool(0).map(throw, None, [BlankError("is blank."), KeyError(1), None], seconds=1)
    assert (type(blank), str(blank), type(fault), sound) == (BlankError, "is blank.", DocumentError, "sound")
    assert "KeyError" in str(fault)
    with pytest.raises(EngineError):
        list(Pool(0).map(throw, None, [EngineError()], seconds=1))


def test_one_item_runs_at_a_time_across_threads_and_pools():
    running = []

    def count_running(_, item):
        running.append(item)
        time.sleep(0.002)
        count = len(running)
        running.remove(item)
        return count

    with ThreadPoolExecutor(4) as threads:
        counts = threads.map(lambda n: set(Pool(0).map(count_running, None, [n] * 10, seconds=1)), range(4))
    assert list(counts) == [{1}] * 4
