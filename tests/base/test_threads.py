"""Living among a program's other threads."""

import os
import subprocess
import sys
import threading

import pytest

from fastvec._base.threads import ThreadPool


def output_of(script, **variables):
    command, env = [sys.executable, "-c", script], os.environ | variables
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=env)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done.stdout.split()


def test_limits_that_overlap_leave_blas_as_it_was():
    """The first to begin is the first to end."""
    script = """
import threading, numpy, threadpoolctl
from fastvec._base.threads import blas_threads

def blas():
    return max(each["num_threads"] for each in threadpoolctl.threadpool_info())

def meet():
    with blas_threads(1):
        inside[threading.current_thread()].set()
        leave[threading.current_thread()].wait()

threads = [threading.Thread(target=meet) for _ in range(2)]
inside, leave = ({thread: threading.Event() for thread in threads} for _ in range(2))
print(blas())
for thread in threads:
    thread.start()
    inside[thread].wait()
print(blas())
for thread in threads:
    leave[thread].set()
    thread.join()
print(blas())
"""
    before, during, after = output_of(script, OPENBLAS_NUM_THREADS="2")
    if before == "1":
        pytest.skip("BLAS has one thread here anyway")
    assert (during, after) == ("1", before)


@pytest.mark.slow
def test_every_model_trains_on_a_thread_after_the_main_one_has_ended():
    """Their libraries are first imported then, too."""
    script = """
import threading, warnings

def train():
    threading.main_thread().join()
    import fastvec
    from fastvec.models.registry import MODELS
    warnings.simplefilter("ignore")
    text = [" ".join(f"w{line * place % 101}" for place in range(20)) for line in range(300)]
    edges = [(node, node * 7 % 101) for node in range(101)]
    sources = {"Classifier": [text, ["a", "b"] * 150], "Node2Vec": [edges]}
    for name in sorted(MODELS.keys() - {"MixtureLM"}):
        model = getattr(fastvec, name)(workers=2)
        for setting, value in dict(epochs=1, bucket=99, vector_size=4, n_topics=4).items():
            if hasattr(model, setting):
                setattr(model, setting, value)
        model.fit(*sources.get(name, [text]))
    wv = fastvec.Word2Vec(workers=2, epochs=1, deterministic=True).fit(text).wv
    wv.search(wv.vectors.repeat(11, axis=0))
    print("finished")

threading.Thread(target=train).start()
"""
    assert output_of(script) == ["finished"]


def test_such_a_thread_can_save_a_compressed_file(tmp_path):
    script = """
import os, threading, fastvec

def train():
    threading.main_thread().join()
    fastvec.Word2Vec(workers=2, sample=0).fit(["a b"] * 9).wv.save(os.environ["TARGET"])
    print(*fastvec.load_vectors(os.environ["TARGET"]))

threading.Thread(target=train).start()
"""
    assert output_of(script, TARGET=str(tmp_path / "v.vec.gz")) == ["a", "b"]


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_is_heard_in_the_middle_of_one_word_s_counts(workers):
    """To finish either word's row would take far longer than the test may."""
    script = f"""
import signal, threading, fastvec
from fastvec.counts import counting

def count_rows(*arguments):
    if first.acquire(blocking=False):
        threading.Timer(0.1, signal.pthread_kill, [main.ident, signal.SIGINT]).start()
    return native(*arguments)

signal.signal(signal.SIGINT, signal.default_int_handler)
first, main = threading.Lock(), threading.main_thread()
native, counting.count_rows = counting.count_rows, count_rows
try:
    fastvec.GloVe(window=10**9, workers={workers}).fit(["a b " * 500_000])
except KeyboardInterrupt:
    print("stopped", sum(each.name.startswith("fastvec") for each in threading.enumerate()))
"""
    assert output_of(script) == ["stopped", "0"]


def test_a_pool_s_threads_end_when_it_is_dropped():
    pool, both = ThreadPool(2, "dropped"), threading.Barrier(2)
    threads = list(pool.map(lambda _: [both.wait(30), threading.current_thread()][1], range(2)))
    del pool
    for thread in threads:
        thread.join(30)
    assert [thread.is_alive() for thread in threads] == [False, False]


def test_work_that_is_left_under_way_does_not_hold_up_the_exit():
    script = """
from fastvec._base.threads import ThreadPool, in_order
idle, unfinished = ThreadPool(2, "idle"), in_order(abs, range(-9, 0), 2)
print(idle.submit(abs, -1).result(), next(unfinished))
"""
    assert output_of(script) == ["1", "9"]
