"""Delimited files are read in one way, or refused with the argument that settles them."""

import csv
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import fastvec
from fastvec import Corpus, KeyedVectors, evaluation
from fastvec.formats.dictionaries import read_dictionary
from fastvec.formats.evaluation_sets import read_set
from fastvec.formats.judgements import read_judgements
from fastvec.formats.tags import read_tags
from fastvec.integrations import gensim

WORDS = ["oak", "elm", "ash", "fir", "n", ":)", "#win", '"', '5"']
PAIRS = [("oak", "elm"), ("oak", "ash"), ("elm", "fir"), ("ash", "fir"), ("fir", "oak")]


@pytest.fixture
def trees():
    return KeyedVectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 4)))


@pytest.fixture
def rated(trees, write):
    """A file whose right reading, and no other, has a correlation of 1."""

    def file(row, top="", pairs=PAIRS):
        scores = [f"{5 + 4 * trees.similarity(*pair):.4f}" for pair in pairs]
        rows = [
            row.format(a=a, b=b, s=score, c=score.replace(".", ","), n=n, r=n * 3 % 5)
            for n, ((a, b), score) in enumerate(zip(pairs, scores, strict=True))
        ]
        return write(top + "\n".join(rows))

    return file


@pytest.fixture
def evaluate(trees, cli, tmp_path):
    def run(*arguments):
        trees.save(tmp_path / "v.fv")
        status, output, errors = cli("evaluate", tmp_path / "v.fv", *arguments, "--json")
        assert status == 0, errors
        return json.loads(output)[0]

    return run


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("", "{n}\t{a}\tn\t{b}\tn\ttext\ttext\t{s}"),
        ("", "{n}\t{a}\tn\t{b}\tn\tthe {n} old {a} fell\tan {b} of {n} years\t{s}\t{r}\t{n}"),
        ("word1,word2,rating1,rating2,mean\n", "{a},{b},{r},{n},{s}"),
        ("word1,word2,similarity,avg_response_time\n", "{a},{b},{s},{r}.1"),
        ("word1,word2,mean_freq,score\n", "{a},{b},{r}.1,{s}"),
        ("word1,word2,rating,meaning_count\n", "{a},{b},{s},{r}"),
        ("word1,word2,rating,Human (mean)\n", "{a},{b},{r},{s}"),
        ("word1,word2,freq,score_0_10\n", "{a},{b},{r}.1,{s}"),
        ("word1,word2,value,confidence\n", "{a},{b},{s},0.{r}"),
        ("#Trees version 1.0\nword1 word2 sd score\n", "{a} {b} 0.{r}1 {s}"),
        ("", "{a} {b} {s} {n}"),
        ("word1,word2,sd,value\n", "{a},{b},0.{r},{s}"),
        ("kind\tword 1\tword 2\tscore\n", "k{n}\t{a}\t{b}\t{s}"),
        ("", "{a}\t{b}\tV\t{s}\tNONE"),
        ("", "{a}:{b}:{s}:n:n"),
    ],
)
def test_rated_pairs_among_other_columns(trees, rated, evaluate, top, row):
    path = rated(row, top)
    assert evaluation.similarity(trees, path).pearson == pytest.approx(1)
    assert evaluate(path)["pearson"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("top", "row", "shown", "columns"),
    [
        ("", "{a}\t{b}\t{r}.5\t{n}\t{s}", "1: 'elm', 2: '0.5'", [0, 1, 4]),
        ("a,b,rating1,rating2\n", "{a},{b},{r},{s}", "3: 'rating2'", ["a", "B", "rating2"]),
        ("a,b,rater1,rater2,rater3\n", "{a},{b},{n}.3,{r},{s}", "2: 'rater1'", [0, 1, 4]),
        ("", "q{n} {a} {b} {s}", "0: 'q0', 1: 'oak'", [1, 2, -1]),
    ],
)
def test_columns_settle_what_is_refused(trees, rated, evaluate, top, row, shown, columns):
    path = rated(row, top)
    with pytest.raises(fastvec.FormatError, match=f"{shown}.*columns="):
        evaluation.similarity(trees, path)
    result = evaluation.similarity(trees, path, columns=columns)
    assert (result.pearson, result.used, result.malformed) == (pytest.approx(1), 5, bool(top))
    assert evaluate(path, "--columns", ",".join(map(str, columns)))["pearson"] == result.pearson


@pytest.mark.parametrize(
    ("mark", "pair"),
    [
        *((mark, (word, "oak")) for mark in "\t ," for word in (":)", '"')),
        ("\t", ("#win", "#win")),
        ("\t", ('"', '"')),
        ("\t", ('"', '5"')),
    ],
)
def test_words_that_look_like_marks(trees, rated, pair, mark):
    path = rated(mark.join(["{a}", "{b}", "{s}"]), "# a b 1\n#remark\n", [pair, *PAIRS, pair])
    result = evaluation.similarity(trees, path)
    assert (result.pearson, result.used, result.malformed) == (pytest.approx(1), 7, 0)


@pytest.mark.parametrize("mark", "\t ,")
@pytest.mark.parametrize("place", [0, 2, 5])
def test_a_hashtag_is_kept_and_reported_unless_quoted(trees, rated, mark, place):
    pairs = [*PAIRS[:place], ("#win", "oak"), *PAIRS[place:]]
    with pytest.warns(fastvec.FastvecWarning, match="'#win', 'oak'.* 0 count as comments"):
        result = evaluation.similarity(trees, rated(mark.join(["{a}", "{b}", "{s}"]), "", pairs))
    assert (result.pearson, result.used) == (pytest.approx(1), 6)
    assert (
        evaluation.similarity(trees, rated(mark.join(['"{a}"', "{b}", "{s}"]), "", pairs)) == result
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("#created by John Smith\na b c d\n", [["a", "b", "c", "d"]]),
        ("#WordSim version 1.0\na b 2\n", [["a", "b"]]),
        ("#oak\telm\t1.0\noak\telm\t2\n", [["oak", "elm"]]),
        ("oak\tash\t2\n#oak\telm\t1.0\n", [["oak", "ash"]]),
    ],
)
def test_a_comment_in_the_shape_of_an_item(write, content, words):
    with pytest.warns(fastvec.FastvecWarning, match="1 count as comments"):
        found = read_set(str(write(content)), "utf-8")
    assert (found.words, found.malformed) == (words, 0)


def test_comments_above_a_dictionary_and_choices(trees, write):
    with pytest.warns(fastvec.FastvecWarning, match="1 count as comments"):
        assert read_dictionary(write("#English German\na b\n"), "utf-8").words == [["a", "b"]]
    assert read_dictionary(write("#a\n#b\n#c\nsource,target\na,b"), "utf-8").words == [["a", "b"]]
    with pytest.warns(fastvec.FastvecWarning, match="1 count as comments"):
        result = evaluation.multiple_choice(trees, write("#oak,elm,ash,a\noak,elm,fir,a\n"))
    assert (result.used, result.unknown) == (1, 0)


def test_an_analogy_may_start_like_a_section(write):
    with pytest.warns(fastvec.FastvecWarning, match="':a b c d', which counts as a section"):
        found = read_set(str(write(':a b c d\n:) oak elm ash\n":D" oak elm ash\n')), "utf-8")
    assert ([row[0] for row in found.words], found.sections) == ([":)", ":D"], ["a b c d"] * 2)


@pytest.mark.parametrize(
    "row", ["{a} {b} {s} 0.{r}1", "{a} {b} {s} 0.{r}1 1.{n}", "{a},{b},kind{r},{s}"]
)
def test_the_likelier_columns_are_taken_and_reported(trees, rated, row):
    with pytest.warns(fastvec.FastvecWarning, match=r"\[0, 1, [23]\] are taken.*columns="):
        result = evaluation.similarity(trees, rated(row, pairs=PAIRS[:4]))
    assert (result.pearson, result.used) == (pytest.approx(1), 4)


def test_a_score_in_full_width_digits(write):
    assert read_set(str(write("a b \uff11\uff0e\uff15\n")), "utf-8").scores == [1.5]


@pytest.mark.parametrize(("mark", "given"), [(", ", ", "), ("\t", ","), (",", "\t"), ("~", "~")])
def test_the_delimiter_that_the_adapter_is_given(trees, rated, mark, given):
    vectors = gensim.models.KeyedVectors(4)
    vectors.add_vectors(WORDS, trees.vectors)
    pearson, _, unknown = vectors.evaluate_word_pairs(
        rated(mark.join(["{a}", "{b}", "{s}"])), given
    )
    assert (pearson[0], unknown) == (pytest.approx(1), 0)


def test_a_quoted_tab_in_a_short_row_is_kept_and_reported(write):
    path = write('id\ttext\tsize\n1\t"a\tb"\n2\t"c\td"\t6\n', "t.tsv")
    with pytest.warns(fastvec.FastvecWarning, match=r"line 2, has 2 cell"):
        assert list(Corpus(path, column="text")) == [["a", "b"], ["c", "d"]]


@pytest.mark.parametrize(("row", "text"), [("1,a;b", "a;b"), ("1;a,b", "a,b")])
def test_the_first_mark_wins_a_tie_in_a_csv(write, row, text):
    with pytest.warns(fastvec.FastvecWarning, match=f"delimiter=.*it is '{row[1]}'"):
        assert list(Corpus(write(f"{row}\n" * 2, "t.csv"), column=1)) == [[text]] * 2


def test_commas_win_a_tie_in_a_csv_of_tags(write):
    with pytest.warns(fastvec.FastvecWarning, match="--delimiter"):
        assert read_tags(str(write("1,a;b\n2,c;d\n", "t.csv")), "utf-8") == [
            ["1", "a;b"],
            ["2", "c;d"],
        ]


def test_delimiter_settles_a_table(write, cli, tmp_path):
    path = write("a,b;c\nd,e;f\n", "t.txt")
    with pytest.raises(fastvec.CorpusError, match=r"\['a', 'b;c'\].*\['a,b', 'c'\].*delimiter="):
        Corpus(path, column=1)
    assert list(Corpus(path, column=1, delimiter=";")) == [["c"], ["f"]]
    assert cli("corpus", path, "--column=1", "--delimiter=,", "-o", tmp_path / "c.fv")[0] == 0
    assert list(Corpus(tmp_path / "c.fv")) == [["b;c"], ["e;f"]]


def test_the_layout_of_a_dictionary(trees, write):
    path = write("en~fr~de\n" + "".join(f"{word}~x{word}~{word}\n" for word in WORDS[:5]))
    layout = {"delimiter": "~", "columns": ["en", "de"]}
    result = evaluation.translation(fastvec.align(trees, trees, path, **layout), path, **layout)
    assert (result.precision_at_1, result.used, result.malformed) == (1, 5, 1)


def test_the_header_of_a_dictionary_names_its_sides(trees, write):
    path = write("target,note,source\n" + "".join(f"x{w},{w}s,{w}\n" for w in WORDS[:5]))
    target = KeyedVectors([f"x{word}" for word in WORDS], trees.vectors)
    assert fastvec.align(trees, target, path).n_pairs == 5


def test_choices_before_their_stem(trees, write):
    path = write("answer,choice2,choice1,stem\na,elm,oak,OAK\nb,fir,ash,FIR\n")
    with pytest.raises(fastvec.FormatError, match="columns="):
        evaluation.multiple_choice(trees, path)
    assert evaluation.multiple_choice(trees, path, columns=[3, 2, 1, 0]).correct == 2


def test_a_few_lines_of_four_words_are_not_a_set(trees, write, cli, tmp_path):
    trees.save(tmp_path / "v.fv")
    status, _, errors = cli("evaluate", tmp_path / "v.fv", write("a\nb\noak elm ash fir\n"))
    assert status == 1 and "--kind" in errors


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"delimiter": ", "}, "one character"),
        ({"columns": "abc"}, "two or more"),
        ({"columns": [0, 1]}, "two words and a score"),
        ({"columns": [0, 1, 3]}, "3 column"),
        ({"columns": ["a", "b", "z"]}, r"no column 'z'; it has \['a', 'b', 's'\]"),
    ],
)
def test_layouts_that_cannot_work(trees, rated, layout, cause):
    with pytest.raises(fastvec.FastvecError, match=cause):
        evaluation.similarity(trees, rated("{a},{b},{s}", "a,b,s\n"), **layout)


def labelled(row):
    texts = [("pos", "oak elm oak"), ("neg", "ash fir ash")] * 12
    return "".join(row.format(*each) + "\n" for each in texts)


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("sep=,\nlabel,text\n", "{},{}"),
        ("Trees of the north, by kind\nlabel,text\n", "{},{}"),
        ("Trees of the north\n", "{} {}"),
    ],
)
def test_what_stands_round_a_labelled_set(trees, write, evaluate, top, row):
    path, clean = write(top + labelled(row)), write(labelled("{}\t{}"), "clean")
    result = evaluation.classification(trees, clean, path)
    assert (result.accuracy, result.used) == (1, 24)
    assert evaluate(path, "--train", clean, "--kind=classification")["used"] == 24


def test_a_column_of_splits_is_not_the_label(trees, write):
    path = write(labelled("train\t{}\t{}") + labelled("test\t{}\t{}"))
    assert evaluation.classification(trees, path).accuracy == 1


def test_labels_that_differ_in_capitals(trees, write):
    with pytest.warns(fastvec.FastvecWarning, match="'pos' and 'POS'"):
        evaluation.classification(trees, write(labelled("{}\t{}") + "POS\toak elm\n"))


def test_a_text_with_two_labels(trees, write):
    train = write(labelled("__label__{} {}"), "train")
    test = write(labelled("__label__tree __label__{} {}"), "test")
    for files in [(train, test), (write(train.read_text() + test.read_text()), train)]:
        result = evaluation.classification(trees, *files)
        assert (result.accuracy, result.coverage) == (1, 1)


def test_a_fasttext_label_after_its_text(trees, write):
    train, test = write(labelled("__label__{} {}")), write(labelled("{1} __label__{0}"), "test")
    result = evaluation.classification(trees, train, test)
    assert (result.accuracy, result.coverage) == (1, 1)


@pytest.mark.parametrize(
    ("start", "kind"), [("{n}\ta{n}\tn\tb{n}", "scores"), ("x\ta{n}", "labels")]
)
def test_sentences_before_a_fraction(write, start, kind):
    rows = [f"{start.format(n=n)}\t{'so ' * n}it is here\t{n}.25\n" for n in range(12)]
    assert len(getattr(read_set(str(write("".join(rows))), "utf-8"), kind)) == 12


def test_numbered_rows_of_keys_that_are_numbers(trees, write):
    with pytest.raises(fastvec.FormatError, match="columns="):
        evaluation.similarity(trees, write("0,11,12,0.5\n1,13,14,0.7\n"))


def test_keys_that_are_numbers_under_a_header(write):
    found = read_set(str(write("a b score sd\n1 2 0.5 0.1\n3 4 0.7 0.2\n")), "utf-8")
    assert (found.words, found.scores) == ([["1", "2"], ["3", "4"]], [0.5, 0.7])


def test_two_columns_of_scores(trees, rated):
    path = rated("{a},{b},{s},{r}.1", "word1,word2,similarity,relatedness\n")
    with pytest.warns(fastvec.FastvecWarning, match=r"2\] are taken.*2: 'similarity'.*columns="):
        assert evaluation.similarity(trees, path).pearson == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:.*spell them alike")
@pytest.mark.parametrize("first", ["NEG\t", "Other\t", "neutral\t", "Neg ", "neutral "])
def test_a_rare_label_is_no_title(write, first):
    path = write(f"{first}oak elm ash\n" + labelled("{}" + first[-1] + "{}"))
    assert read_set(str(path), "utf-8", "classification").labels[0] == [first[:-1]]


def test_fasttext_lines_of_four_words_are_no_analogies(write):
    assert len(read_set(str(write(labelled("__label__{} {}"))), "utf-8").labels) == 24


def test_a_quoted_tag_may_hold_a_tab(write):
    assert read_tags(str(write('a\tb\tc\n1\t"a\tb"\n')), "utf-8")[1] == ["1", "a\tb"]


def test_a_quoted_tag_after_a_space(write):
    assert read_tags(str(write('a\t "b c"\n')), "utf-8") == [["a", "b c"]]


def test_two_columns_of_labels(trees, write):
    path = write("topic,sentiment,text\n" + labelled("tree,{},{}"))
    with pytest.warns(fastvec.FastvecWarning, match=r"'sentiment' is taken.*columns="):
        assert evaluation.classification(trees, path).accuracy == 1
    assert evaluation.classification(trees, path, columns=["sentiment", "text"]).accuracy == 1


def test_the_bookkeeping_of_a_parquet_folder(write, tmp_path):
    pd.DataFrame({"text": ["a b"]}).to_parquet(tmp_path / "part-0.parquet")
    for name in ("_metadata", "_common_metadata", "_committed_1", "_started_1"):
        write('{"added": []}', name)
    assert list(Corpus(tmp_path, column="text")) == [["a", "b"]]


def test_and_of_such_a_folder_in_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        for name in ("part-0.txt", "_SUCCESS", "_committed_1", "_started_1", ".part-0.txt.crc"):
            archive.writestr(f"out/{name}", name)
    assert list(Corpus(tmp_path / "c.zip")) == [["part-0.txt"]]


def test_a_stray_quote_does_not_take_the_rest_of_the_file(write):
    path = write('id,text\n1,a\n2,"b\n' + f"3,{'c' * 10_000}\n" * 1700 + '4,d"\n', "t.csv")
    with pytest.raises(fastvec.CorpusError, match=r"line 3, has a stray quote.*16,777,216"):
        Corpus(path, column="text")


def test_the_limit_of_the_csv_module_is_neither_changed_nor_heeded(write):
    path = write('id,text\n1,"' + "a, " * 50_000 + '"\n', "t.csv")
    limits, before = set(), csv.field_size_limit(10)

    def split(text):
        limits.add(csv.field_size_limit())
        return text.split()

    try:
        assert Corpus(path, column="text", tokenizer=split).n_tokens == 50_000
        assert limits | {csv.field_size_limit()} == {10}
    finally:
        csv.field_size_limit(before)


def test_a_bad_token_is_named(write, tmp_path):
    with pytest.raises(fastvec.CorpusError, match=r"t\.jsonl, line 2, has the token None"):
        Corpus(write('{"t": ["a"]}\n{"t": ["a", null]}\n', "t.jsonl"), column="t")
    pd.DataFrame({"t": [["a"], ["a", None]]}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(fastvec.CorpusError, match=r"t\.parquet, row 2, has the token None"):
        Corpus(tmp_path / "t.parquet", column="t")


def test_broken_json_lines_are_skipped_and_counted(write):
    path = write('{"t": "a"}\n{"t": "b\n{"t": [null]}\n{"t": "c"}\n', "t.jsonl")
    with pytest.warns(fastvec.FastvecWarning, match=r"skipped 2 .*t\.jsonl, line 2"):
        assert list(Corpus(path, column="t", errors="ignore")) == [["a"], [], [], ["c"]]


def test_a_label_may_be_named_like_a_split(write):
    path = write(labelled("7\t{}\t{}").replace("neg", "dev"))
    assert read_set(str(path), "utf-8", "classification").labels[:2] == [["pos"], ["dev"]]


@pytest.mark.parametrize("half", ["0.5", "0,5", "0\uff0e5"])
def test_every_reader_takes_the_same_decimal_marks(write, half):
    path = str(write(f"a\tb\t{half}\nc\td\t2\ne\tf\t3\n"))
    assert read_set(path, "utf-8", "similarity").scores == [0.5, 2, 3]
    assert read_set(path, "utf-8", "sentences").ratings == [0.5, 2, 3]
    assert read_judgements(path, "utf-8").grades["a"] == {"b": 0.5}


@pytest.mark.parametrize("read", [read_dictionary, read_judgements])
def test_too_many_columns_are_refused(write, read):
    with pytest.raises(fastvec.FormatError, match=r"columns must be .*, not \[0, 1, 2, 3\]"):
        read(write("a b 1 2\n"), "utf-8", columns=[0, 1, 2, 3])
