"""The estimators in other threads and processes, and in a real Jupyter kernel."""

import multiprocessing
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import joblib
import jupyter_client
import numpy as np
import pytest

import linevec
from linevec import LINE, Graph, NodeEncoder
from linevec._native.threads import thread_count

GRAPH = Graph.from_edges(*np.random.default_rng(0).integers(0, 3000, (2, 20_000)).astype(str))
IDS = GRAPH.nodes[:6].reshape(3, 2)
ENV = os.environ | {"PYTHONPATH": str(Path(linevec.__file__).parents[1])}


def line(seed=0):
    return LINE(16, n_edge_samples=100_000, random_state=seed)


def python(code, *args):
    command = [sys.executable, "-c", code, *args]
    return subprocess.run(command, env=ENV, check=True, stdout=subprocess.PIPE, timeout=120).stdout


def test_import_is_light():
    heavy = "{'sklearn', 'scipy', 'pandas', 'tqdm', 'matplotlib', 'linevec._native'}"
    assert python(f"import sys, linevec; print({heavy} & set(sys.modules))").strip() == b"set()"


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_fits_side_by_side_give_the_serial_result(backend):
    jobs = (joblib.delayed(line(seed).fit)(GRAPH) for seed in range(4))
    for seed, model in enumerate(joblib.Parallel(2, backend=backend)(jobs)):
        np.testing.assert_array_equal(model.embedding_, line(seed).fit(GRAPH).embedding_)


def test_a_worker_takes_its_share_of_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    share = joblib.Parallel(2)([joblib.delayed(thread_count)(None)])
    assert share == [max(1, joblib.cpu_count() // 2)]


def test_a_pickle_works_in_a_new_process(tmp_path):
    encoder = NodeEncoder(line(), GRAPH).fit(IDS)
    (tmp_path / "encoder").write_bytes(pickle.dumps((encoder, IDS)))
    code = """
import pickle, sys
from linevec._native import loading
encoder, ids = pickle.load(open(sys.argv[1], "rb"))
old = encoder.transform(ids)
assert loading._loaded_in is None
new = encoder.add_nodes(["new"] * 2, ids[0]).transform([["new", "new"]])
pickle.dump((old, new), sys.stdout.buffer)
"""
    old, new = pickle.loads(python(code, tmp_path / "encoder"))
    np.testing.assert_array_equal(old, encoder.transform(IDS))
    encoder.add_nodes(["new"] * 2, IDS[0])
    np.testing.assert_array_equal(new, encoder.transform([["new", "new"]]))


@pytest.mark.skipif(sys.platform != "linux", reason="fork is unsafe or absent elsewhere")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_look_ups_work_in_a_forked_child():
    encoder = NodeEncoder(line(), GRAPH).fit(IDS)
    expected = encoder.transform(IDS)

    def child():
        np.testing.assert_array_equal(encoder.transform(IDS), expected)
        np.testing.assert_array_equal(encoder.embedder_.vectors(IDS[0]).ravel(), expected[0])
        with pytest.raises(RuntimeError, match="forked"):
            encoder.fit(IDS)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


def test_a_kernel_shows_the_bar_and_stops_when_interrupted():
    specs = jupyter_client.kernelspec.KernelSpecManager(kernel_dirs=[])
    kernel = jupyter_client.KernelManager(kernel_name="python3", kernel_spec_manager=specs)
    kernel.start_kernel(env=ENV)
    client, stderr = kernel.client(), []

    def interrupt_at_the_bar(message):
        if message["content"].get("name") == "stderr":
            shown = "loss" in "".join(stderr)
            stderr.append(message["content"]["text"])
            if not shown and "loss" in stderr[-1]:
                kernel.interrupt_kernel()

    def run(code):
        how = {"timeout": 120, "stop_on_error": False, "output_hook": interrupt_at_the_bar}
        return client.execute_interactive(code, **how)["content"]

    try:
        client.start_channels()
        client.wait_for_ready(60)
        start = """
import threading
from linevec import LINE, Graph
graph = Graph.from_edges(range(99), range(1, 100))
model = LINE(8, n_edge_samples=1000).fit(graph)
before = model.embedding_
"""
        assert run(start)["status"] == "ok"
        assert not stderr
        assert (
            run("model.set_params(n_edge_samples=1e9).fit(graph)")["ename"] == "KeyboardInterrupt"
        )
        assert re.search(r"training: .*<\d\d:.* samples/s, loss \d", "".join(stderr))
        assert "Warning" not in "".join(stderr)
        after = """
assert model.embedding_ is before
assert not any(thread.name == "linevec" for thread in threading.enumerate())
"""
        assert run(after)["status"] == "ok"
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
