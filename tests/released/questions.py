"""What is asked of everything that a release saved. Only public names are used."""

import numpy as np

import fastvec
from fastvec.integrations import gensim

_random = np.random.default_rng(0)
LINES = [
    " ".join(f"T{topic}w{word}" for word in _random.integers(0, 4, 8)) + " New York"
    for topic in _random.integers(0, 3, 60)
]
MORE = [f"{line} novel" for line in LINES[:20]]
QUERY = "T1w1 T1w2 New York"
SMALL = {"vector_size": 4, "epochs": 2, "workers": 1}

# Each checkpoint's model, and whether its run is an update.
RUNS = {
    "word2vec": (fastvec.Word2Vec, {"sample": 0, "loss": "both"}, False),
    "update": (fastvec.Word2Vec, {"sample": 0}, True),
    "repeatable": (fastvec.Word2Vec, {"sample": 0, "deterministic": True, "workers": 2}, False),
    "fasttext": (fastvec.FastText, {"sample": 0, "bucket": 20}, False),
    "doc2vec": (fastvec.Doc2Vec, {"sample": 0, "architecture": "dm"}, False),
    "glove": (fastvec.GloVe, {}, False),
}


class Labelled(fastvec.Word2Vec):
    """A user's own subclass."""


def run(name, folder, **options):
    model, settings, is_update = RUNS[name]
    if is_update:
        return fastvec.load(folder / "word2vec.fv").update(MORE, freeze=["t0w0"], **options)
    return model(**SMALL | settings).fit(LINES, **options)


def _vectors(wv):
    first = wv.index_to_key[0]
    seen = [wv[first], wv.most_similar([first], topn=2), wv.tokenize(QUERY.split())]
    return [*seen, "unseen" in wv and wv["unseen"], wv.index_to_key, wv.vectors, wv.counts]


def _language(model):
    return [model.word_scores(QUERY), model.next_words(QUERY, 1), model.perplexity(MORE)]


def _their_vectors(wv):
    return [wv.index_to_key, wv.vectors, wv.expandos, "unseen" in wv and wv["unseen"]]


def _their_model(model):
    weights = [getattr(model, name, None) for name in ("syn1", "syn1neg", "corpus_count")]
    return [_their_vectors(model.wv), weights, answers(gensim.from_gensim(model))]


_QUESTIONS = {
    fastvec.KeyedVectors: _vectors,
    fastvec.Corpus: lambda c: [list(c), c.vocabulary.counts, list(c[:1])],
    fastvec.Vocabulary: lambda v: [v.words, v.counts],
    fastvec.CountMatrix: lambda m: [m.rows, m.columns, m.matrix.toarray()],
    fastvec.WMDIndex: lambda index: index.search(QUERY, 3),
    fastvec.Alignment: lambda a: [a.matrix, a.translate("t1w1", 2), _vectors(a.wv)],
    fastvec.Word2Vec: lambda m: [_vectors(m.wv), m.predict(QUERY, 2)],
    fastvec.Doc2Vec: lambda m: [_vectors(m.wv), _vectors(m.dv), m.transform(QUERY)],
    fastvec.GloVe: lambda m: [_vectors(v) for v in (m.wv, m.word_vectors, m.context_vectors)],
    fastvec.SVDEmbedding: lambda m: [_vectors(m.wv), m.singular_values],
    fastvec.LSI: lambda m: [_vectors(m.wv), m.dv.vectors, m.transform(QUERY), m.reconstruct()],
    fastvec.LDA: lambda m: [m.dv.vectors, m.transform(QUERY), m.topics(2), m.log_likelihood],
    fastvec.NGramLM: lambda m: [m.n_ngrams, _language(m)],
    fastvec.NeuralLM: lambda m: [_vectors(m.wv), _language(m)],
    fastvec.MixtureLM: lambda m: [m.weights, _language(m)],
    fastvec.Phrases: lambda m: [m.scores, m.tokenize(QUERY), list(m.transform(MORE[:1]))],
    gensim.models.KeyedVectors: _their_vectors,
    gensim.models.Word2Vec: _their_model,
    gensim.models.Phrases: lambda m: [m.vocab, m[QUERY.split()]],
    gensim.models.phrases.FrozenPhrases: lambda m: [m.phrasegrams, m[QUERY.split()]],
}


def answers(thing):
    """In the types of JSON."""
    if hasattr(thing, "steps"):
        return _plain([thing.predict_proba(MORE[:3]), thing[:-1].get_feature_names_out()])
    ask = next((ask for kind, ask in _QUESTIONS.items() if isinstance(thing, kind)), None)
    if ask is None or "not trained" in repr(thing):
        return [repr(thing)]
    seen = [ask(thing), getattr(thing, "label", None)]
    if hasattr(thing, "fit"):
        settings = {name: value for name, value in vars(thing).items() if name[0] != "_"}
        assert settings.pop("precision", "auto") == "auto"  # which e225651 lacked
        assert settings.pop("connector_words", None) is None  # likewise
        seen += [repr(thing), settings, [epoch.loss for epoch in getattr(thing, "history", [])]]
    return _plain(seen)


def _plain(value):
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return _plain(sorted(value.items()))
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value


def opened(path):
    """As its name says: a pickle, an adapter's save or a native file."""
    if path.suffix in (".pickle", ".joblib"):
        import joblib

        return joblib.load(path)
    if path.suffix == ".gensim":
        return getattr(gensim.models, path.stem.partition("-")[0]).load(path)
    return fastvec.load(path, verify=True, tokenizer=str.split if "custom" in path.stem else None)
