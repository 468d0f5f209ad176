"""The scheduler gives the same results in the same order, however it spreads the work."""

import subprocess
import sys
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modpipe.files.workers import MEMORY_PER_WORKER, Stages, each


@pytest.fixture
def without_forks(monkeypatch):
    monkeypatch.setattr("threading.active_count", lambda: 2)


def slowly(value):
    time.sleep(0.002)
    return value


@settings(max_examples=15)
@given(st.lists(st.sampled_from([0, 0, 0, 1 << 20, 2 * MEMORY_PER_WORKER]), max_size=60), st.booleans())
def test_results_and_progress_come_in_order_whatever_the_items_weigh(weights, in_stages):
    work = Stages(slowly, str) if in_stages else lambda number: str(slowly(number))
    steps = []
    results = each(
        work, range(len(weights)), lambda _, done, total: steps.append(done), "", weights.__getitem__
    )
    assert results == [str(number) for number in range(len(weights))]
    assert steps == list(range(1, len(weights) + 1))


def test_slow_items_go_to_threads(without_forks):
    threads = each(lambda _: slowly(threading.current_thread()), range(40))
    assert threads[-1] is not threading.current_thread()


def test_an_error_in_a_later_item_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        each(lambda number: 1 / slowly(number - 30), range(40))


@pytest.mark.skipif(sys.platform != "linux", reason="needs forked workers")
def test_results_larger_than_a_pipe_come_back_whole():
    script = """
import time
from modpipe.files.workers import each
results = each(lambda n: time.sleep(0.005) or bytes([n]) * (n * 99_991), range(30))
assert results == [bytes([n]) * (n * 99_991) for n in range(30)]
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs forked workers")
@pytest.mark.parametrize("fault", ["no fork", "killed", "reaped"])
def test_work_is_finished_whatever_befalls_the_workers(fault):
    script = f"""
import os, signal, time
from modpipe.files.workers import each
def refuse():
    raise BlockingIOError
def work(number, parent=os.getpid()):
    time.sleep(0.005)
    if {fault == "killed"} and os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)
    return number
if {fault == "no fork"}:
    os.fork = refuse
if {fault == "reaped"}:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
print(each(work, range(20)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{list(range(20))}\n"
