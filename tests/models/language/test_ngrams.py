import gzip
import json
import math
import re
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest

import fastvec
from fastvec import NGramLM
from fastvec.formats import arpa
from fastvec.models.language import counts, estimation, trie

pytestmark = pytest.mark.filterwarnings("ignore:.*discounts")

ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-1\t<unk>\t0
0\t<s>\t-0.5
-0.7\t</s>\t0
-0.4\ta\t-0.25
-0.6\tb\t-0.125

\\2-grams:
-0.2\t<s> a\t-0.1
-0.3\ta b\t-0.05
-0.1\tb </s>\t0

\\3-grams:
-0.01\t<s> a b

\\end\\
"""
SCORES = {"a b": -0.2 - 0.01 - 0.05 - 0.1, "b zzz": -0.5 - 0.6 - 0.125 - 1 - 0.7, "": -0.5 - 0.7}


@pytest.fixture(autouse=True)
def small_blocks(request, monkeypatch):
    if "data" not in request.fixturenames:
        monkeypatch.setattr(counts, "_PLACES_A_RUN", 200)
        monkeypatch.setattr(estimation, "_NGRAMS_A_RUN", 200)
        monkeypatch.setattr(trie, "_TOKENS_A_CALL", 300)
        monkeypatch.setattr(arpa, "_NGRAMS_A_WRITE", 100)
        monkeypatch.setattr(arpa, "_BLOCK_BYTES", 30)


def zipf_lines(seed, n_lines=400):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 12, n_lines)
    return [" ".join(f"w{word}" for word in random.zipf(1.4, n) % 300) for n in lengths]


def count_plainly(lines, order):
    sentences = [("<s>", *line.split(), "</s>") for line in lines]
    return [
        Counter(each[at : at + n] for each in sentences for at in range(len(each) - n + 1))
        for n in range(1, order + 1)
    ]


def plain_kneser_ney(lines, order):
    tables, children = count_plainly(lines, order), defaultdict(dict)
    del tables[0]["<s>",]
    for lower, upper in pairwise(tables):
        for ngram, n in Counter(each[1:] for each in upper).items():
            lower[ngram] = n
    discounts = []
    for table in tables:
        n = Counter(table.values())
        y = n[1] / (n[1] + 2 * n[2])
        discounts.append([0, *(j - (j + 1) * y * n[j + 1] / n[j] for j in (1, 2, 3))])
        for ngram, count in table.items():
            children[ngram[:-1]][ngram[-1]] = count

    def probability(word, context):
        below = probability(word, context[1:]) if context else 1 / (len(tables[0]) + 1)
        if not (seen := children.get(context)):
            return below
        cuts = {each: discounts[len(context)][min(n, 3)] for each, n in seen.items()}
        return (seen.get(word, 0) - cuts.get(word, 0) + sum(cuts.values()) * below) / sum(
            seen.values()
        )

    return probability


def scores_by(probability, line, order):
    words = ("<s>", *line.split(), "</s>")
    contexts = [words[max(0, at - order + 1) : at] for at in range(1, len(words))]
    with np.errstate(divide="ignore"):
        return np.log10(list(map(probability, words[1:], contexts)))


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.filterwarnings("error")
def test_kneser_ney_equals_a_plain_implementation(order):
    lines, tests = zipf_lines(1), zipf_lines(1, 20) + zipf_lines(2, 60)
    model, reference = NGramLM(order=order, workers=3).fit(lines), plain_kneser_ney(lines, order)
    for line, scores in zip(tests, model.score_batch(tests, per_word=True), strict=True):
        np.testing.assert_allclose(scores, scores_by(reference, line, order), atol=1e-5)


@pytest.mark.parametrize(("smoothing", "k"), [("add-k", 0.5), ("mle", 0)])
@pytest.mark.parametrize("order", [1, 3])
def test_add_k_and_plain_counts_equal_their_formula(smoothing, k, order):
    lines = zipf_lines(0)
    tables = count_plainly(lines, order)
    del tables[0]["<s>",]
    n_words, totals = len(tables[0]) + 1, Counter()
    for table in tables:
        for ngram, count in table.items():
            totals[ngram[:-1]] += count

    def probability(word, context):
        count = tables[len(context)][*context, word]
        return (count + k) / (totals[context] + k * n_words) if totals[context] else 1 / n_words

    model = NGramLM(order=order, smoothing=smoothing, k=0.5).fit(lines)
    for line in lines[:20] + zipf_lines(1, 50):
        scores = [score for _, score in model.word_scores(line)]
        np.testing.assert_allclose(scores, scores_by(probability, line, order), atol=1e-5)


def test_katz_discounts_by_good_turing():
    lines = zipf_lines(0, 3000)
    pairs, model = count_plainly(lines, 2)[1], NGramLM(order=2, smoothing="katz").fit(lines)
    n, after = Counter(pairs.values()), {b: r for (a, b), r in pairs.items() if a == "w1"}
    found, beyond = dict(model.next_words("w1", 999)), 6 * n[6] / n[1]
    for word, r in after.items():
        ratio = 1 if r > 5 else ((r + 1) * n[r + 1] / (r * n[r]) - beyond) / (1 - beyond)
        assert found[word] == pytest.approx(ratio * r / sum(after.values()), rel=1e-5)


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz", "add-k", "mle"])
@pytest.mark.parametrize("seed", range(12))
def test_probabilities_sum_to_one(smoothing, seed, tmp_path):
    random = np.random.default_rng(seed)
    lines = zipf_lines(seed, [1, 5, 300][seed % 3])
    model = NGramLM(
        order=int(random.integers(1, 7)),
        smoothing=smoothing,
        prune=int(random.integers(3)),
        max_vocab=[None, 2][seed % 4 == 3],
        unit=["word", "character"][seed % 5 == 4],
    ).fit(lines * int(random.choice([1, 1, 9])))
    model.save(tmp_path / "m.arpa")
    for each in (model, fastvec.load(tmp_path / "m.arpa")):
        for line in lines[:8] + zipf_lines(seed + 1, 8):
            context = " ".join(line.split()[: random.integers(6)])
            assert sum(p for _, p in each.next_words(context, 999)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("prune", "thresholds"), [(0, [0] * 3), (1, [1] * 3), ("0,0,2", [0, 2, 2])]
)
def test_pruning_keeps_the_frequent_n_grams(prune, thresholds):
    lines = zipf_lines(0)
    unigrams, *tables = count_plainly(lines, 4)
    kept = [sum(n > t for n in each.values()) for each, t in zip(tables, thresholds, strict=True)]
    assert NGramLM(order=4, prune=prune).fit(lines).n_ngrams == [len(unigrams) + 1, *kept]


def test_a_tiny_corpus_gets_fixed_discounts_and_a_warning():
    with pytest.warns(fastvec.FastvecWarning, match="order 1, 2, 3 .*0.5, 1 and 1.5"):
        NGramLM().fit(["a b"])


def test_markers_and_empty_lines_change_nothing():
    marked = ["<s> a b </s>", "", "<s> b </s> <s> a <unk> </s>", "</s>"]
    plain, model = NGramLM().fit(["a b", "b", "a <unk>"]), NGramLM().fit(marked)
    assert model.word_scores("<s> a zzz </s>") == plain.word_scores("a <unk>")
    assert model.n_ngrams == plain.n_ngrams


def test_characters():
    model = NGramLM(order=6, unit="character", smoothing="mle").fit(["née là", "née ici"])
    assert [unit for unit, _ in model.word_scores("né l")] == ["n", "é", "<space>", "l", "</s>"]
    assert model.score("née là") == pytest.approx(math.log10(0.5))
    assert model.generate("n", seed=1) in ("ée là", "ée ici")
    assert dict(model.next_words("née ", 2)) == pytest.approx({"l": 0.5, "i": 0.5})


DIALECTS = {
    "strict": ARPA,
    "windows": "\ufeff" + ARPA.replace("\n", "\r\n"),
    "old mac": ARPA.replace("\n", "\r").rstrip(),
    "spaces": ARPA.replace("\t", "  ").replace("\n", " \n"),
    "odd header": ARPA.replace("ngram 1=", "ngram  1=\t"),
    "no blank lines": ARPA.replace("\n\n", "\n"),
    "text round it": f"Made by a toolkit.\nIts \\data\\ follows\n\n{ARPA}notes\n",
    "srilm": ARPA.replace("0\t<s>\t", "-99\t<s>\t").replace("\t0\n", "\n"),
    "capital unk": ARPA.replace("<unk>", "<UNK>").replace("0\t<s>\t", "-inf\t<s>\t"),
    "another order": re.sub(r"(?m)(^-.*\n)+", lambda m: "".join(m[0].splitlines(True)[::-1]), ARPA),
    "an empty order": ARPA.replace("3=1", "3=1\nngram 4=0"),
}


@pytest.mark.parametrize("text", DIALECTS.values(), ids=DIALECTS)
def test_arpa_dialects(text, write):
    model = fastvec.load(write(gzip.compress(text.encode()), "lm.gz"))
    np.testing.assert_allclose(model.score_batch(list(SCORES)), list(SCORES.values()), rtol=1e-6)


def test_a_pruned_file_may_lack_prefixes_and_suffixes(write):
    text = ARPA.replace("3=1", "3=1\nngram 4=2").replace(
        "\\end", "\\4-grams:\n-.5 b b a a\n-.6 a a a a\n\\end"
    )
    pruned, whole = fastvec.load(write(text)), fastvec.load(write(ARPA, "whole"))
    assert pruned.word_scores("b b a a")[:4] == [*whole.word_scores("b b a")[:3], ("a", -0.5)]
    assert pruned.word_scores("a a a")[:3] == whole.word_scores("a a a")[:3]
    assert pruned.score("a b") == pytest.approx(SCORES["a b"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\\n", "", "cut short"),
        ("2=3", "2=999999999999", "has 3 2-grams, but its header says 999,999,999,999"),
        ("ngram 2=3\n", "", "each order"),
        ("a b\t-0.05", "a c\t-0.05", "a c"),
        ("-0.3\ta b", "0.3\ta b", "0 or less"),
        ("-0.3\ta b", "-0,3\ta b", "-0,3"),
        ("-0.3\ta b\t-0.05", "-0.3\ta", "2 word"),
        ("-0.4\ta", "nan\ta", "nan"),
        ("\\data", "iARPA\n\n\\data", "IRSTLM's iARPA"),
        ("\\data", "qARPA 3 256 256 256\n\n\\data", "IRSTLM's qARPA"),
        ("</s>", "end", "</s>"),
        ("\\3-grams:", "\\4-grams:", "3-grams: belongs"),
    ],
)
def test_damaged_arpa_files(old, new, message, write):
    with pytest.raises(fastvec.FormatError, match=message):
        fastvec.load(write(ARPA.replace(old, new)))


def test_a_repeated_n_gram_is_a_warning(write):
    text = ARPA.replace("3=1", "3=2").replace("\n\n\\end", "\n-5 <s> a b\n\\end")
    with pytest.warns(fastvec.FastvecWarning, match="repeats 1 3-gram"):
        assert fastvec.load(write(text)).score("a b") == pytest.approx(SCORES["a b"])


@pytest.mark.parametrize(("word", "change"), [("</s>", 0), ("a", 0), ("<unk>", -2)])
def test_a_repeated_unigram_is_read_as_kenlm_reads_it(word, change, write):
    text = ARPA.replace("1=5", "1=6").replace("\n\n\\2-", f"\n-3\t{word}\t0\n\n\\2-")
    with pytest.warns(fastvec.FastvecWarning, match="repeats 1 1-gram"):
        model = fastvec.load(write(text))
    assert model.score("b zzz") == pytest.approx(SCORES["b zzz"] + change)
    assert model.score("b a") == pytest.approx(fastvec.load(write(ARPA)).score("b a"))


@pytest.mark.parametrize("word", ["\f", "x\fy", "\vx", "a_long_word\f"])
def test_only_spaces_and_tabs_end_a_word_in_arpa(word, write, tmp_path):
    fastvec.load(write(re.sub(r"\bb\b", word, ARPA))).save(tmp_path / "m.arpa")
    assert fastvec.load(tmp_path / "m.arpa").score(["a", word]) == pytest.approx(SCORES["a b"])


def test_capital_unk_in_training_text_is_the_unknown_word(tmp_path):
    lines = [line.replace("w2 ", "<UNK> ") for line in zipf_lines(0)]
    model = NGramLM(max_vocab=20).fit(lines)
    plain = NGramLM(max_vocab=20).fit([line.replace("<UNK>", "<unk>") for line in lines])
    assert model.perplexity(lines) == plain.perplexity(lines)
    model.save(tmp_path / "m.arpa")
    assert "<UNK>" not in (tmp_path / "m.arpa").read_text().split()


def test_kenlm_agrees_on_text_with_capital_unk(tmp_path):
    lines = [line.replace("w2 ", "<UNK> ") for line in zipf_lines(0)]
    (model := NGramLM().fit(lines)).save(tmp_path / "m.arpa")
    theirs = pytest.importorskip("kenlm").Model(str(tmp_path / "m.arpa"))
    texts = [f"unseen {line}" for line in lines]
    np.testing.assert_allclose(model.score_batch(texts), list(map(theirs.score, texts)), rtol=1e-5)


def test_a_file_with_both_unknown_words_is_pointed_out(write, tmp_path):
    with pytest.warns(fastvec.FastvecWarning, match="one in KenLM"):
        model = fastvec.load(write(re.sub(r"\bb\b", "<UNK>", ARPA)))
    with pytest.warns(fastvec.FastvecWarning, match="one in KenLM"):
        model.save(tmp_path / "m.arpa")


def test_arpa_is_written_in_the_strict_form_and_reads_back_exactly(write, tmp_path):
    fastvec.load(write(DIALECTS["another order"].replace("\t0\n", "\n"))).save(tmp_path / "m.arpa")
    assert sorted((tmp_path / "m.arpa").read_text().split("\n")) == sorted(ARPA.split("\n"))
    lines = [*zipf_lines(0), "λόγος " + "x" * 100_000]
    model = NGramLM(order=4, prune=(0, 0, 1), workers=2).fit(lines)
    model.save(tmp_path / "m.arpa")
    loaded = fastvec.load(tmp_path / "m.arpa")
    np.testing.assert_array_equal(loaded.score_batch(lines), model.score_batch(lines))


def test_a_word_that_arpa_cannot_hold(tmp_path):
    with pytest.raises(fastvec.FormatError, match="red wine"):
        NGramLM().fit([["red wine"]]).save(tmp_path / "m.arpa")
    assert not list(tmp_path.iterdir())


def test_a_scrambled_trie_does_not_crash():
    model, random = NGramLM(order=4).fit(zipf_lines(0)), np.random.default_rng(0)
    for level in model._learned.ngrams.levels[1:]:
        level.starts[::3] = random.integers(0, 2**32, len(level.starts[::3]))
    assert np.isfinite(model.score_batch(zipf_lines(0))).all()


@pytest.mark.parametrize("name", ["toy0", "toy1"])
def test_it_makes_what_lmplz_makes(data, name):
    folder = data / "formats" / "arpa"
    ours, theirs = NGramLM().fit(folder / f"{name}.txt"), fastvec.load(folder / f"{name}.arpa")
    texts = [" ".join(each) for each in np.random.default_rng(0).choice([*"abz"], (100, 5))]
    assert ours.n_ngrams == theirs.n_ngrams
    np.testing.assert_allclose(ours.score_batch(texts), theirs.score_batch(texts), atol=1e-5)


def test_kenlms_expected_scores(data):
    folder = data / "formats" / "arpa"
    model = fastvec.load(folder / "test.arpa")
    rows = [
        line.split("\t") for line in (folder / "test.expected.tsv").read_text().splitlines()[1:]
    ]
    for context, word, expected, _ in rows:
        words = [model._lexicon.index.find(each) for each in [*context.split(), word]]
        ids = np.array([1 if each is None else each for each in words], np.uint32)
        score = model._learned.log_probabilities(ids, 1)[-1]
        assert score == pytest.approx(float(expected), abs=1e-4)
    assert len(rows) == 41
    assert fastvec.load(folder / "test_nounk.arpa").word_scores("zzz")[0][1] < -100


def test_penn_treebank(data):
    model = NGramLM(order=5).fit(data / "lm" / "ptb.train.txt.xz")
    assert model.perplexity(data / "lm" / "ptb.test.txt") == pytest.approx(141.2, abs=0.1)


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz", "add-k"])
def test_kenlm_loads_ours_and_agrees(smoothing, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model, texts = NGramLM(order=4, smoothing=smoothing, prune=(0, 0, 1)), zipf_lines(1)
    model.fit(zipf_lines(0)).save(tmp_path / "m.arpa")
    theirs = kenlm.Model(str(tmp_path / "m.arpa"))
    np.testing.assert_allclose(model.score_batch(texts), list(map(theirs.score, texts)), rtol=1e-5)


def test_reserved_words_survive_the_words_tokenizer(topic_lines):
    model = NGramLM(smoothing="add-k").fit(fastvec.Corpus(topic_lines, tokenizer="words"))
    assert [word for word, _ in model.word_scores("<s> t1w1, <unk> </s>")] == [
        "t1w1",
        "<unk>",
        "</s>",
    ]


def test_arpa_says_what_it_loses_and_invents_no_settings(topic_lines, tmp_path, cli):
    model = NGramLM(smoothing="add-k").fit(fastvec.Corpus(topic_lines, lowercase=True))
    with pytest.warns(fastvec.FastvecWarning, match="how text is cut"):
        model.save(tmp_path / "m.arpa")
    cli("convert", tmp_path / "m.arpa", tmp_path / "m.fv")
    facts = cli("info", tmp_path / "m.fv")[1]
    assert "order" in facts and "smoothing" not in facts
    assert cli("score", tmp_path / "m.fv", "--text=", "--per=document")[1] == "nan\tnan\n"


@pytest.mark.parametrize(
    ("bos", "eos", "expected"),
    [
        (True, False, -0.2 - 0.01),
        (False, True, -0.4 - 0.3 - 0.05 - 0.1),
        (False, False, -0.4 - 0.3),
    ],
)
def test_a_fragment_has_no_start_or_no_end(bos, eos, expected, write, cli):
    path = write(ARPA)
    assert fastvec.load(path).score("a b", bos=bos, eos=eos) == pytest.approx(expected)
    flags = ["--no-bos"] * (not bos) + ["--no-eos"] * (not eos)
    summary = json.loads(cli("score", path, "--text", "a b", "--json", *flags)[1])
    assert summary["log10_probability"] == pytest.approx(expected)
    assert summary["predictions"] == 2 + eos
