import pickle

import pytest

import fastvec

TEXTS = ["", "a b a b c", "once", "c d c d a", "", "e f e f e", "b c d e f"]
MODELS = {
    "LDA": {"n_topics": 3, "epochs": 20},
    "LSI": {"n_topics": 3},
    "Doc2Vec": {"vector_size": 4, "sample": 0},
}


@pytest.mark.filterwarnings("ignore:.*no known word")
@pytest.mark.parametrize("more_words", ["", " g h i j k g h i j k"])  # than there are documents
@pytest.mark.parametrize("kind", MODELS)
def test_a_document_with_no_known_word_is_never_found(kind, more_words):
    texts = [*TEXTS[:-1], TEXTS[-1] + more_words]
    fitted = getattr(fastvec, kind)(min_count=2, workers=1, **MODELS[kind]).fit(texts)
    for model in (fitted, pickle.loads(pickle.dumps(fitted))):
        for query in ("a", "f", "a b c d e f"):
            ranked = model.dv.most_similar(model.transform(query)[0], topn=7)
            expected = [pair for pair in ranked if pair[0] in (1, 3, 5, 6)]
            for topn in range(8):
                assert model.search(query, topn) == expected[:topn]
