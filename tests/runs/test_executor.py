import os
import signal
import threading
import time
from functools import partial

import pytest

from plyground.errors import RunError, UserError
from plyground.runs.executor import Executor, LocalPool


def each(function):
    return lambda: lambda indices: [function(index) for index in indices]


@pytest.fixture(scope="module")
def two():
    with Executor(2) as executor:
        yield executor


def test_results_come_in_order_from_other_processes(two):
    results = list(two.map(each(lambda i: (i, os.getpid())), range(5, 500)))
    assert [index for index, _ in results] == list(range(5, 500))
    assert os.getpid() not in {pid for _, pid in results}


@pytest.mark.parametrize("workers", [1, 2])
def test_chunks_are_whole_batches(two, workers):
    executor = two if workers == 2 else Executor(1)
    starts = executor.map(lambda: lambda chunk: [chunk.start] * len(chunk), range(100), batch=7)
    assert all(start % 7 == 0 for start in starts)


def test_a_workers_error_arrives_as_it_is(two):
    def refuse(index):
        raise UserError(f"unit {index}")

    with pytest.raises(UserError, match="unit 0"):
        list(two.map(each(refuse), range(3)))


def test_a_killed_worker_costs_nothing(two, tmp_path):
    def die_once(marker, index):
        if index == 20 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return index

    assert list(two.map(each(partial(die_once, tmp_path / "died")), range(50))) == list(range(50))
    assert (tmp_path / "died").exists()


def test_a_worker_with_other_code_stops_the_run(two, monkeypatch):
    monkeypatch.setattr(two, "code", "0123456789ab")
    with pytest.raises(RunError, match="but the run began with 0123456789ab"):
        list(two.map(each(abs), range(3)))


def test_low_priority_lowers_the_workers_alone():
    before = os.nice(0)
    with Executor(1, low_priority=True) as executor:
        assert list(executor.map(each(lambda _: os.nice(0)), range(1))) == [max(15, before)]
    assert os.nice(0) == before


def test_closing_with_work_just_submitted_is_quiet(monkeypatch):
    faults = []
    monkeypatch.setattr(threading, "excepthook", faults.append)
    pool = LocalPool()
    executor, _ = pool.open(1)
    closing = executor._flags
    # A callback runs in loky's manager thread, and holds it until the pool is closing.
    held = threading.Event()

    def hold(_):
        held.set()
        while not closing.shutdown:
            time.sleep(0.001)

    executor.submit(time.sleep, 0.1).add_done_callback(hold)
    assert held.wait(60)
    executor.submit(abs, 1)
    pool.close(executor)
    assert not faults
