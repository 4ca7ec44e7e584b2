"""`install`, and the list of what it replaces."""

import os
import sys
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from typing import Any

from fastvec._base.gensim_report import CHILDREN, PICKLES
from fastvec.errors import UnsupportedError, warn_and_go_on
from fastvec.integrations.gensim import _fallback, _pickles, _replacing, _usage, models
from fastvec.integrations.gensim._saving import Saved
from fastvec.integrations.gensim._stand_in import stand_in

# By module, which has the same name in gensim and here.
_REPLACED = {
    "models.word2vec": ("Word2Vec", "LineSentence", "PathLineSentences", "Text8Corpus"),
    "models.doc2vec": ("Doc2Vec", "TaggedLineDocument"),
    "models.fasttext": (
        *("FastText", "FastTextKeyedVectors"),
        *("load_facebook_model", "load_facebook_vectors", "save_facebook_model"),
    ),
    "models.keyedvectors": ("KeyedVectors", "load_word2vec_format"),
    "models.phrases": ("Phrases", "FrozenPhrases", "original_scorer", "npmi_scorer"),
    "models.ldamodel": ("LdaModel",),
    "models.ldamulticore": ("LdaMulticore",),
    "models.lsimodel": ("LsiModel",),
    "utils": ("simple_preprocess",),
}


def install(*, pickles: bool = False) -> None:
    """Put fastvec's models in place of gensim's, here and in the workers that start from now on.

    The rest of gensim stays its own, and a setting or method that fastvec lacks falls back to it
    with a warning. Where gensim is not installed, `import gensim` gives this package. It can be
    called before or after `import gensim`, and more than once.

    Args:
        pickles: Have `save` write gensim's format and not fastvec's, and have gensim unpickle a
            file that `load` cannot read as data. That can run any code, as it can in gensim.
            It has no effect without gensim, and a later call does not undo it.

    Raises:
        UnsupportedError: A gensim other than version 4 is imported already.
    """
    if pickles:
        os.environ[PICKLES] = "1"
    elif CHILDREN not in sys.path:  # no worker, so what its parent allowed is not meant for it
        os.environ.pop(PICKLES, None)
    _install()


def install_in_worker() -> None:
    """A worker may be sent the adapter's classes, and so never import gensim."""
    if CHILDREN in sys.path:
        install()


@cache
def _install() -> None:
    sys.path[:] = [each for each in sys.path if each != CHILDREN]
    has_gensim = _import_gensim()
    # Workers inherit `sys.path`. Programs take its first entry to be their own folder.
    holders = (n for n, each in enumerate(sys.path) if PathFinder.find_spec("gensim", [each]))
    sys.path.insert(next(holders, len(sys.path)), CHILDREN)
    if has_gensim:
        _replace()
        return
    stand_in()
    for name in ("Word2Vec", "Doc2Vec", "FastText", "KeyedVectors", "Phrases"):
        _usage.note_calls(getattr(models, name))


def _replace() -> None:
    import_module("gensim.models.poincare")  # whose vectors must derive from gensim's own
    replacements: dict[Any, Any] = {}
    for path, names in _REPLACED.items():
        ours, theirs = import_module(f"{__package__}.{path}"), import_module(f"gensim.{path}")
        for name in names:
            own, original = getattr(ours, name), getattr(theirs, name)
            if isinstance(own, type):
                _usage.note_calls(own)
                # Readers of text lack nothing, and the topic models fall back by themselves.
                if issubclass(own, Saved):
                    _pickles.share_files(own)
                    _fallback.give_class(own, original)
            elif name.startswith(("load", "save")):
                setattr(ours, name, own := _fallback.give_function(own, original))
            replacements[original] = own
    _replacing.replace(replacements)


def _import_gensim() -> bool:
    """Whether there is one whose interface the adapter has."""
    was_imported = sys.modules.get("gensim") is not None
    try:
        version = import_module("gensim").__version__
    except Exception as error:  # one that was built for another NumPy raises a ValueError
        if not (isinstance(error, ModuleNotFoundError) and error.name == "gensim"):
            warn_and_go_on(f"gensim cannot be imported ({error}), so the adapter stands in for it")
        return False
    if version.startswith("4."):
        return True
    if was_imported:
        raise UnsupportedError(f"gensim {version} is imported already; install() needs gensim 4")
    warn_and_go_on(f"gensim {version} is not version 4, so the adapter stands in for all of it")
    return False
