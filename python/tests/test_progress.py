import io
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import joblib
import pytest

from linevec._native import progress as _progress
from linevec._native.progress import progress_bar
from linevec._native.threads import thread_count


class Terminal(io.StringIO):
    def isatty(self):
        return True


def drawn(verbose, stream, seconds, total=8_000_000, loss=1.25):
    """What a call of that length writes, when it does a million samples a second."""
    clock = SimpleNamespace(now=time.time())
    clock.time = clock.monotonic = lambda: clock.now
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        patch.setattr(_progress, "time", clock)
        patch.setattr("tqdm.std.time", clock.time)
        with progress_bar(verbose, "training", "samples") as show:
            for second in range(1, seconds + 1):
                clock.now += 1
                show(second * 1_000_000, total, loss)
    return stream.getvalue()


def last_line(text):
    return text.rstrip().rpartition("\r")[2]


def test_bar_counts_from_the_start_of_the_call_not_its_own():
    line = last_line(drawn("auto", Terminal(), 3))
    assert line.startswith("training:  38%")
    assert line.endswith("3.00M/8.00M [00:03<00:05, 1.00M samples/s, loss 1.250]")


def test_unknown_total_and_no_loss():
    line = last_line(drawn(True, Terminal(), 3, total=0, loss=0))
    assert line == "training: 3.00M samples [00:03, 1.00M samples/s]"


@pytest.mark.parametrize(
    ("verbose", "stream", "seconds", "shown"),
    [
        ("auto", Terminal, 1, False),
        ("auto", io.StringIO, 6, False),
        (False, Terminal, 6, False),
        (True, io.StringIO, 1, True),
    ],
)
def test_when_a_bar_is_drawn(verbose, stream, seconds, shown):
    assert bool(drawn(verbose, stream(), seconds)) == shown


def test_a_log_gets_few_updates():
    assert len(re.findall("\r", drawn(True, io.StringIO(), 8))) <= 4


def test_workers_draw_nothing_unless_told_to():
    with ThreadPoolExecutor(1) as pool:
        assert not pool.submit(drawn, "auto", Terminal(), 3).result()
        assert pool.submit(drawn, True, Terminal(), 3).result()
    assert joblib.Parallel(2)([joblib.delayed(_progress._is_worker)()]) == [True]


def test_no_stderr_is_no_error(monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    with progress_bar(True, "training", "samples") as show:
        assert show(1, 2, 0.0) is None


def test_bad_verbose():
    with pytest.raises(ValueError, match="got 'no'"):
        drawn("no", Terminal(), 1)


def test_thread_count(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert [thread_count(n) for n in (None, -1, 3, -2, -99)] == [0, 0, 3, 7, 1]
    monkeypatch.setenv("OMP_NUM_THREADS", "2,1")
    assert [thread_count(n) for n in (None, 3)] == [2, 3]
    for bad in (0, 1.5, True, "2"):
        with pytest.raises(ValueError, match="n_jobs must be"):
            thread_count(bad)
