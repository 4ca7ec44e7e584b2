"""`fastvec score`."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import click

from fastvec._base.machine import thread_count
from fastvec._base.types import Splitter
from fastvec._ngrams import START, UNKNOWN
from fastvec.cli.support import options
from fastvec.cli.support.opening import load_language_model
from fastvec.cli.support.printing import print_lines, print_result, silence_progress
from fastvec.cli.support.reading import file_options, read_like, subwords_option
from fastvec.cli.support.screens import heading, subcommand
from fastvec.models.language.base import Scored, scorer_of
from fastvec.models.language.lexicon import Lexicon
from fastvec.models.language.mixture import MixtureLM
from fastvec.text.sources import named_files

_UNITS = ("corpus", "document", "word")


@subcommand(
    "score",
    "fastvec score lm.fv test.txt",
    'fastvec score lm.fv --text "the market fell" --per word',
)
@click.argument("model")
@click.argument("corpus", nargs=-1)
@click.option(
    "--text",
    "texts",
    multiple=True,
    help="Score this sentence, in place of CORPUS. Can be repeated.",
)
@click.option(
    "--per",
    type=click.Choice(_UNITS),
    default="corpus",
    help="How much detail to print: one summary, each line's log10 probability and perplexity, "
    "or each word's log10 probability.",
)
@click.option(
    "--bos/--no-bos",
    default=True,
    help="Take each line to be the start of a sentence. Turn this off for fragments.",
)
@click.option(
    "--eos/--no-eos",
    default=True,
    help="Also score the end of the sentence after each line. Turn this off for fragments.",
)
@subwords_option
@heading("Mixing several models")
@click.option(
    "--mix",
    multiple=True,
    metavar="MODEL",
    help="Mix this model's probabilities with those of the first. Can be repeated.",
)
@click.option("--validation", metavar="FILE", help="Tune the weights of the mixture on this text.")
@file_options
@options.workers_option
@options.json_option
def command(
    model: str,
    corpus: list[str],
    texts: list[str],
    per: str,
    mix: list[str],
    validation: str | None,
    bos: bool,
    eos: bool,
    tokenizer: Splitter | None,
    workers: int | None,
    as_json: bool,
    **decoding: Any,
) -> None:
    """MODEL is a language model: a .fv, ARPA or KenLM file. CORPUS is a file, folder, glob or URL,
    or - for standard input. Each line is one sentence.

    It prints the perplexity, with and without the words that the model does not know. The lower it
    is, the better the model predicts the text.
    """
    if bool(corpus) == bool(texts):
        raise click.UsageError("give CORPUS files, or - for standard input, or else --text")
    if validation and not mix:
        raise click.UsageError("--validation tunes a mixture, so it needs --mix")
    silence_progress()
    models = [load_language_model(name, tokenizer) for name in (model, *mix)]
    scorer = MixtureLM(models) if mix else models[0]
    scorer.workers, lexicon = workers, scorer_of(scorer).lexicon
    read = partial(read_like, like=lexicon.text_settings, workers=workers, drops=False)
    if validation:
        scorer.fit(read(validation, **decoding))
    given = read(named_files(corpus), **decoding) if corpus else read(iter(texts))
    scored = Scored.of(scorer_of(scorer), given, thread_count(workers), bos, eos)
    if per == "corpus":
        summary = _summary(scored) | ({"weights": scorer.weights} if mix else {})
        rows = [(name.replace("_", " "), _brief(each)) for name, each in summary.items()]
        print_result(summary, rows, as_json)
    else:
        print_lines(_documents(scored) if per == "document" else _words(scored, lexicon), as_json)


def _summary(scored: Scored) -> dict[str, Any]:
    text = scored.sentences.text
    return {
        "perplexity": scored.perplexity(unknown=True),
        "perplexity_without_unknown": scored.perplexity(unknown=False),
        "log10_probability": float(scored.totals(unknown=True)[0].sum()),
        "sentences": int((text == START).sum()),
        "predictions": int((text != START).sum()),
        "unknown": int((text == UNKNOWN).sum()),
    }


def _brief(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(f"{each:.3f}" for each in value)
    return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"


def _documents(scored: Scored) -> Iterator[dict[str, Any]]:
    totals, perplexities = scored.totals(unknown=True)[0], scored.perplexities(unknown=True)
    for total, perplexity in zip(totals.tolist(), perplexities.tolist(), strict=True):
        score = math.nan if math.isnan(perplexity) else total
        yield {"log10_probability": score, "perplexity": perplexity}


def _words(scored: Scored, lexicon: Lexicon) -> Iterator[dict[str, Any]]:
    keys, text, scores = lexicon.index.keys, scored.sentences.text, scored.scores
    for document, (begin, end) in enumerate(pairwise(scored.sentences.offsets.tolist())):
        for unit, score in zip(text[begin:end].tolist(), scores[begin:end].tolist(), strict=True):
            if unit != START:
                yield {"document": document, "word": keys[unit], "log10_probability": score}
