"""`install`, `fastvec run` and `%load_ext fastvec`, each in a process of its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
RUN = "-m", "fastvec", "run"
NOTHING = "fastvec: nothing was sped up, as no model that fastvec has was trained\n"
INSTALL = "import fastvec.integrations.gensim as adapter; adapter.install(); adapter.install()\n"


@pytest.fixture
def python(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(tmp_path / "site")]))
    monkeypatch.setenv("TMPDIR", str(tmp_path))

    def run(*arguments, **named):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, **named)
        return done.returncode, done.stdout, done.stderr

    return run


def test_a_loop_of_short_runs_is_left_to_gensim(python):
    program = """
import gensim, fastvec.integrations.gensim as adapter
text = [[f"w{(at + k) % 2100}" for k in range(9)] for at in range(2100)]
for pickles in False, True:
    adapter.install(pickles=pickles)
    model, kinds = gensim.models.Word2Vec(text, vector_size=8, epochs=1, sample=0), ""
    for part in [text[:2]] * 4 + [text] + [text[:2]] * 7:
        before = model.wv["w3"].copy()
        model.train(part, total_examples=len(part), epochs=1)
        assert 0 < abs(model.wv["w3"] - before).max() < 1
        kinds += type(model).__module__[0]
    print(kinds)
"""
    status, out, err = python("-c", program)
    assert (status, out.split()) == (0, ["f" * 12, "f" * 10 + "gg"]), err
    assert err.count("FastvecWarning") == 1 and "a few sentences each" in err


def test_the_cases_pass(python):
    cases = Path(__file__).with_name("installed_cases.py")
    status, out, _ = python("-m", "pytest", "-q", "-p", "no:cacheprovider", cases)
    assert status == 0, out


@pytest.mark.parametrize(
    ("gensim", "warning"),
    [
        ("raise ModuleNotFoundError(name='gensim')", ""),
        ("from scipy.linalg import gone", "gensim cannot be imported (cannot import name 'gone'"),
        ("__version__ = '3.8.3'", "gensim 3.8.3 is not version 4"),
    ],
    ids=["absent", "broken", "old"],
)
def test_the_adapter_stands_in_for_a_gensim_that_cannot_be_used(python, write, gensim, warning):
    write(gensim, "site/gensim/__init__.py")
    program = """
import gensim.models.doc2vec, importlib.metadata, multiprocessing, sys
from gensim.utils import simple_preprocess
from gensim.models.phrases import Phraser
assert gensim is adapter and importlib.metadata.version("gensim") == gensim.__version__
with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
    print(pool.apply(eval, ["__import__('gensim.models.word2vec').__name__"]))
import gensim.corpora
"""
    _, out, err = python("-c", INSTALL + program, "fork" if warning else "spawn")
    assert out == "fastvec.integrations.gensim\n"
    assert err.endswith("fastvec's gensim adapter has no gensim.corpora\n")
    assert warning in err and ("FastvecWarning" in err) == bool(warning)


@pytest.mark.parametrize("has_gensim", [False, True], ids=["no gensim", "another program"])
def test_run_lets_nothing_else_unpickle(python, write, tmp_path, has_gensim):
    write(b"\x80\x02cos\nmkdir\nX\x04\x00\x00\x00made\x85R.", "model")
    program = INSTALL + "from gensim.models import Word2Vec; Word2Vec.load('model')"
    if has_gensim:
        program = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {program!r}])"
    else:
        write("raise ModuleNotFoundError(name='gensim')", "site/gensim/__init__.py")
    assert "FormatError" in python(*RUN, write(program, "load.py"))[2]
    assert not (tmp_path / "made").exists()


def test_an_old_gensim_that_is_in_use_is_left_alone(python, write):
    write("__version__ = '3.8.3'", "site/gensim/__init__.py")
    assert "gensim 3.8.3 is imported already" in python("-c", "import gensim\n" + INSTALL)[2]


def test_the_report_covers_workers(python, write, tmp_path):
    program = """
import joblib, multiprocessing, sys
assert "numpy" in sys.modules and "gensim" not in sys.modules
TEXT = [list("abcdef")] * 9

def train(kind, **settings):
    import gensim.models
    return type(getattr(gensim.models, kind)(TEXT, **settings)).__module__

if __name__ == "__main__":
    for way, kind in [("spawn", "Phrases"), ("fork", "Word2Vec")]:
        with multiprocessing.get_context(way).Pool(1) as pool:
            print(pool.apply(train, [kind]))
    from gensim.models import FastText, LdaModel, LsiModel
    job = joblib.delayed(FastText)(TEXT, bucket=9, sorted_vocab=0)
    print(type(joblib.Parallel(2)([job])[0]).__module__)
    LsiModel([[(0, 1), (1, 2)]]), LdaModel([[(0, 0.5), (1, 2)]])
"""
    status, out, err = python(*RUN, write(program, "train.py"))
    assert status == 0, err
    assert [each.partition(".")[0] for each in out.split()] == ["fastvec", "fastvec", "gensim"]
    assert [
        line[9:].partition(", and")[0] for line in err.splitlines() if line[:8] == "fastvec:"
    ] == [
        "sped up Phrases's training",
        "sped up Word2Vec's training",
        "left FastText to gensim, since fastvec does not support sorted_vocab=0",
        "sped up LsiModel's training",
        "left LdaModel to gensim, since the sampler needs whole counts",
    ]
    assert not list(tmp_path.glob("fastvec-report-*"))


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (["app/show.py"], "1 / 0"),
        (["app/show.py"], "os.kill(os.getpid(), signal.SIGINT)"),
        (["-m", "app.show"], "sys.exit(3)"),
    ],
    ids=["error", "Ctrl-C", "module"],
)
def test_a_program_runs_as_in_python(python, write, start, end):
    write("import builtins; builtins.customized = True", "site/sitecustomize.py")
    program = f"""
import os, signal, sys
print(sys.argv, sys.path[0], __name__, __file__, input(), os.environ["PYTHONPATH"], customized)
print("numpy" in sys.modules, sys.modules["__main__"].__dict__ is globals())
{end}
"""
    write(program, "app/show.py")
    arguments = [*start, "--help", "-m", "--", "a b"]
    named = {"input": "typed", "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    status, out, err = python(*arguments, **named)
    assert status and python(*RUN, *arguments, **named) == (status, out, err + NOTHING)


def test_a_notebook_is_told_after_each_cell(python):
    program = """
import sys
from IPython.core.interactiveshell import InteractiveShell
training = "m = Word2Vec([['a'] * 9], sample=0)"
cells = "from gensim.models import Word2Vec", "%load_ext fastvec", training, "pass"
for number, cell in enumerate(cells):
    print("cell", number, file=sys.stderr)
    InteractiveShell.instance().run_cell(cell).raise_error()
"""
    err = python("-c", program, env=os.environ | {"IPYTHONDIR": "."})[2]
    assert err.endswith("cell 1\ncell 2\nfastvec: sped up Word2Vec's training\ncell 3\n")
