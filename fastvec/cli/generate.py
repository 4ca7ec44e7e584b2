"""`fastvec generate`."""

from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.flags import argument_of, count_option
from fastvec.cli.support.opening import load_language_model
from fastvec.cli.support.printing import print_neighbours, print_result
from fastvec.cli.support.reading import subwords_option
from fastvec.cli.support.screens import subcommand
from fastvec.models.language.base import LanguageModel


@subcommand(
    "generate", "fastvec generate lm.fv the king -n 3", "fastvec generate lm.fv the king --next 5"
)
@click.argument("model")
@click.argument("context", nargs=-1)
@count_option("-n", "count", least=1, default=1, help="How many sentences to write.")
@count_option(
    "--next",
    "topn",
    least=1,
    help="Write no sentence, but list this many of the likeliest next words, with their "
    "probabilities.",
)
@argument_of(LanguageModel.generate, "max_words", "Add at most this many words.")
@argument_of(
    LanguageModel.generate,
    "temperature",
    "Below 1, likely words are chosen more often; above 1, less often.",
)
@argument_of(
    LanguageModel.generate, "seed", "Give a seed to get the same text each time.", type=int
)
@subwords_option
@options.json_option
def command(
    model: str, context: list[str], count: int, topn: int | None, as_json: bool, **drawing: Any
) -> None:
    """MODEL is a language model: a .fv, ARPA or KenLM file. CONTEXT is the start of the sentence,
    and may be left out. Each next word is drawn at random, by the model's probabilities.

    It prints one continuation on each line.
    """
    loaded, start = load_language_model(model, drawing.pop("tokenizer")), " ".join(context)
    if topn:
        print_neighbours(loaded.next_words(start, topn), as_json)
        return
    seed = drawing.pop("seed")
    seeds = [None if seed is None else seed + number for number in range(count)]
    texts = [loaded.generate(start, seed=each, **drawing) for each in seeds]
    print_result(texts, [[text] for text in texts], as_json)
