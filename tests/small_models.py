"""A small instance of every model in the registry. conftest.py hands them to the tests."""

import inspect
from dataclasses import dataclass

from fastvec.models.kind import Kind, all_kinds

# A model gets those that it has.
SMALL = {"vector_size": 20, "n_topics": 8, "bucket": 2000, "sample": 0, "workers": 1}
FEWEST_EPOCHS, MOST_EPOCHS = 3, 40

# By command: the cases that stand for it, and their own settings. A command that is not here is one
# case, which trains for about its default number of epochs.
BRIEF = {"epochs": FEWEST_EPOCHS}
CASES = {
    "skipgram": {"skipgram": BRIEF},
    "cbow": {"cbow, both losses": BRIEF | {"loss": "both"}},
    "fasttext": {
        "fasttext": BRIEF,
        "fasttext cbow, tree": BRIEF | {"architecture": "cbow", "loss": "hierarchical"},
    },
    "doc2vec": {
        "dbow": {"epochs": 8},
        "dbow with words": BRIEF | {"train_words": True, "loss": "hierarchical"},
        "dm": BRIEF | {"architecture": "dm"},
        "dm-concat": BRIEF | {"architecture": "dm-concat", "window": 2, "loss": "both"},
    },
    "item2vec": {"item2vec": BRIEF},
    "node2vec": {"node2vec": BRIEF | {"p": 2.0, "q": 0.5, "walk_length": 20, "window": 3}},
    "classifier": {"classifier": {"word_ngrams": 2, "min_n": 2, "max_n": 3}},
    "glove": {"glove": {"epochs": 40}},
    "svd": {"svd": {"vector_size": 8, "sample": 1e-4}},
    "lda": {"lda": {"n_topics": 16}},
    "nnlm": {"nnlm": BRIEF | {"hidden_size": 16, "alpha": 0.02, "holdout": 0}},
    "phrases": {"phrases": {"threshold": 0.5}},
}


@dataclass(frozen=True)
class Case:
    """Call it, with any other settings, for an untrained model."""

    kind: Kind
    command: str | None
    fixed: dict  # by the command's name
    settings: dict

    def __call__(self, *arguments, **changes):
        return self.kind.model(*arguments, **self.fixed | self.settings | changes)

    def has(self, name):
        """A member, a setting, a parameter of `fit`, "command" or "words"."""
        model, settings = self.kind.model, self.kind.defaults | self.settings
        derived = {
            "command": self.command is not None,
            "words": hasattr(model, "wv") or hasattr(model, "next_words"),
            "cluster": self.kind.trains_on_cluster,
        }
        if settings.get("architecture") == "dbow" and not settings.get("train_words"):
            derived |= {"vectors": False, "freeze": False}  # since words are not its inputs
        return derived.get(
            name, hasattr(model, name) or name in inspect.signature(model.fit).parameters
        )


def takes_only_settings(kind):
    parameters = inspect.signature(kind.model).parameters.values()
    return all(each.default is not each.empty for each in parameters)


def _cases_of(kind):
    small = {name: value for name, value in SMALL.items() if name in kind.defaults}
    if "epochs" in kind.defaults:
        small["epochs"] = min(max(kind.defaults["epochs"], FEWEST_EPOCHS), MOST_EPOCHS)
    for command, fixed in [(each.name, each.fixed) for each in kind.commands] or [(None, {})]:
        key = command or kind.learned.kind
        for name, own in CASES.get(key, {key: {}}).items():
            settings = {n: value for n, value in (small | own).items() if n not in fixed}
            yield name, Case(kind, command, fixed, settings)


def all_cases():
    kinds = filter(takes_only_settings, all_kinds())
    return {name: case for kind in kinds for name, case in _cases_of(kind)}
