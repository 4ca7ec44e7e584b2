"""`fastvec generate`."""

from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.opening import load_language_model
from fastvec.cli.printing import print_neighbours, print_result
from fastvec.models.language.base import LanguageModel


@click.command("generate")
@click.argument("model")
@click.argument("context", nargs=-1)
@click.option("-n", "count", type=click.IntRange(1), default=1, help="How many sentences.")
@click.option("--next", "topn", type=click.IntRange(1), help="List so many next words instead.")
@options.argument_of(LanguageModel.generate, "max_words", "The longest continuation.")
@options.argument_of(LanguageModel.generate, "temperature", "Under 1 favours likely words.")
@options.argument_of(LanguageModel.generate, "seed", "Gives the same text each time.", type=int)
@options.subwords_option
@options.json_option
def command(
    model: str, context: list[str], count: int, topn: int | None, as_json: bool, **drawing: Any
) -> None:
    """Continue the start of a sentence with a language model (.fv, ARPA or KenLM)."""
    loaded, start = load_language_model(model, drawing.pop("tokenizer")), " ".join(context)
    if topn:
        print_neighbours(loaded.next_words(start, topn), as_json)
        return
    seed = drawing.pop("seed")
    seeds = [None if seed is None else seed + number for number in range(count)]
    texts = [loaded.generate(start, seed=each, **drawing) for each in seeds]
    print_result(texts, [[text] for text in texts], as_json)
