"""Ctrl-C ends every long call, on all its threads, and leaves the library as it was."""

import faulthandler
import signal
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from support.calls import CALLS, ENDLESS, VALUES, bits_of, choices, rows

import fastmle as fm
from fastmle.core.sampling import kernel
from fastmle.core.threads import spread
from fastmle.kernels import engine


@pytest.fixture(autouse=True)
def deadline():
    """A call that cannot be stopped would otherwise hold up the tests for hours."""
    faulthandler.dump_traceback_later(600, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@contextmanager
def signalled(handler=signal.default_int_handler):
    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.02)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def is_working(frame):
    while frame and frame.f_code.co_name != "drain":
        frame = frame.f_back
    return frame is not None


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c(name, workers):
    before = bits_of(name, 3, workers=workers)
    with pytest.raises(KeyboardInterrupt), signalled():
        CALLS[name](ENDLESS, workers=workers)
    assert not any(map(is_working, sys._current_frames().values()))
    assert bits_of(name, 3, workers=workers) == before


def test_a_signal_is_handled_inside_a_kernel_and_changes_nothing():
    def call():
        return fm.weibull.estimate(VALUES, shape=choices(99), scale=choices(99))

    seen, want = [], call()
    with signalled(lambda *_: seen.append(fm.gamma.estimate(rows(2)))):
        while not seen:
            assert call() == want


def test_an_error_on_one_thread_stops_the_kernels_of_the_others():
    meeting = threading.Barrier(2)

    def task(_start, _stop):
        meeting.wait()
        if threading.current_thread() is not threading.main_thread():
            raise ZeroDivisionError
        fm.gev.estimate(rows(ENDLESS * 10**5), axis=None, workers=1)

    with pytest.raises(ZeroDivisionError):
        spread(task, 2, 1 << 30, 2)


def test_one_long_sample_is_left_part_drawn():
    watch, out = engine.Watch(), np.zeros(5_000_000)
    urn = kernel.Sampler("hypergeometric", [np.array(1e9), np.array(1e9)], [1, 2, 3])

    def task(first, last):
        watch.stop(KeyboardInterrupt())
        urn.fill(out, out.size, first, last)

    with pytest.raises(KeyboardInterrupt):
        watch.run(task, 0, 1)
    assert out[0] > 0 == out[-1]
