"""A query that meets NaN says so."""

import numpy as np
import pytest

import fastvec

LINES = ["a b c d", "b c e f", "a e f g"] * 10


@pytest.mark.parametrize("term", [("w1", np.nan), np.full(12, 1e30)])
def test_a_query_that_has_no_direction_is_refused(wv, term):
    with pytest.raises(fastvec.SettingError, match="finite"):
        wv.most_similar([term])


def test_classes_warn_of_broken_vectors(wv):
    wv.vectors[3] = np.nan
    with pytest.warns(fastvec.FastvecWarning, match=r"1 vector.*NaN"):
        wv.cluster(2)


def test_lsi_names_the_broken_word():
    model = fastvec.LSI(n_topics=2).fit(LINES)
    expected, broken = model.transform("c"), model.wv.index_to_key[0]
    model.wv.vectors[0] = np.nan
    for use in (
        model.transform,
        model.add_documents,
        lambda w: model.term_document_similarity(w, 0),
    ):
        with pytest.raises(fastvec.SettingError, match=f"'{broken}' holds NaN"):
            use(broken)
    np.testing.assert_array_equal(model.transform("c"), expected)


def test_a_network_gives_no_answer_from_nan():
    model = fastvec.NeuralLM(epochs=1, holdout=0, vector_size=4, hidden_size=4).fit(LINES)
    model.wv.vectors[model.wv.key_to_index["a"]] = np.nan
    for use in (model.score, model.next_words, model.generate):
        with pytest.raises(fastvec.SettingError, match="NaN"):
            use("a b")
