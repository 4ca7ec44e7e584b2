"""Makes the API reference from the docstrings.

It reads the live objects, not the source: the public names load lazily, `declare` writes the
models' constructors and settings, and scikit-learn's estimators are made at import.
"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

from tests.manual.public import Public, public_names

# Each page's title, and patterns of its names in their order. A class brings its members.
TOPICS = {
    "Reading text": "Corpus Vocabulary SubwordTokenizer Phrases stopwords ENGLISH_STOPWORDS",
    "Training vectors": "Word2Vec FastText GloVe Doc2Vec SVDEmbedding load Epoch Drift RayCluster",
    "Using vectors": "KeyedVectors load_vectors VectorIndex align Alignment align_all average",
    "Classifying": "Classifier",
    "Graphs and products": "Graph Node2Vec Item2Vec",
    "Searching": "BM25 MeanVectorIndex WMDIndex Fusion",
    "Topics and counts": "LDA LSI CountMatrix",
    "Language models": "NGramLM NeuralLM MixtureLM",
    "Evaluation": "evaluation evaluation.[a-z]* evaluation.*",
    "Plots": "viz viz.*",
    "Data sets": "datasets datasets.*",
    "scikit-learn": "integrations.sklearn.*",
    "gensim adapter": "integrations.gensim.*",
    "fastText adapter": "integrations.fasttext.*",
    "Errors and version": "Fastvec* *Error __version__",
}
WIDTH = 88


def file_name(title: str) -> str:
    return f"{title.lower().replace(' ', '-')}.md"


@cache
def titles() -> dict[str, str]:
    """For each name that is not a member, the title of its page, in the order of the pages."""
    names, found = [each.name for each in public_names() if not each.owner], {}
    for title, patterns in TOPICS.items():
        for pattern in patterns.split():
            for name in names:
                if fnmatchcase(name, f"fastvec.{pattern}"):
                    found.setdefault(name, title)
    if missing := [name for name in names if name not in found]:
        raise PluginError(f"add {', '.join(missing)} to TOPICS in docs/site/api.py")
    return found


@cache
def addresses() -> dict[str, str]:
    """Of each name that has a heading."""
    return {
        each.name: f"{file_name(titles()[outermost(each)])}#{anchor(each)}"
        for each in public_names()
        if not (each.owner and each.is_data)
    }


def anchor(public: Public) -> str:
    return public.name.replace("__", "")  # which Markdown would take for bold


def outermost(public: Public) -> str:
    return public.name.rpartition(".")[0] if public.owner else public.name


def linked(text: str, public: Public) -> str:
    """Code that names a class, or has a dot, leads to its entry. A bare word may be an argument."""

    def link(code: re.Match[str]) -> str:
        module = outermost(public).rpartition(".")[0]
        meant = (f"{module}.{code[1]}", f"fastvec.{code[1]}", code[1])
        name = next((each for each in meant if each in addresses()), public.name)
        return code[0] if name == public.name else f"[{code[0]}]({addresses()[name]})"

    return text if public.is_borrowed else re.sub(r"`([A-Z][\w.]*|\w+\.[\w.]+)`", link, text)


def escaped(text: str) -> str:
    """Outside code, "<unk>" is no tag and "__label__" is not bold."""
    parts = re.split(r"(`[^`]*`)", text)
    parts[::2] = [re.sub(r"[_*]", r"\\\g<0>", each).replace("<", "&lt;") for each in parts[::2]]
    return "".join(parts)


def parsed(docstring: str) -> list[griffe.DocstringSection]:
    # griffe knows doctests only by the plural, and takes a result's first clause for a type.
    text = docstring.replace("\nExample:\n", "\nExamples:\n")
    text = re.sub(r"\n(Returns|Yields):\n +", r"\g<0>object: ", text)
    options = {"returns_multiple_items": False, "returns_named_value": False}
    return griffe.parse_google(
        griffe.Docstring(text), warnings=False, returns_type_in_property_summary=False, **options
    )


def attributes(cls: type) -> dict[str, str]:
    """Those that it and its bases describe."""
    ours = (base for base in reversed(cls.__mro__) if base.__module__.startswith("fastvec."))
    return {
        each.name: each.description
        for base in ours
        for section in parsed(inspect.cleandoc(base.__doc__ or ""))
        if isinstance(section, griffe.DocstringSectionAttributes)
        for each in section.value
    }


def table(heading: str, about: str, rows: dict[str, str], public: Public) -> str:
    lines = [f"| {heading} | {about} |", "|---|---|"]
    for name, text in rows.items():
        cell = re.sub(r"(`[^`]*`)|\|", lambda found: found[1] or r"\|", " ".join(text.split()))
        lines.append(f"| {linked(f'`{name}`', public)} | {linked(escaped(cell), public)} |")
    return "\n".join(lines)


def body(public: Public) -> Iterator[str]:
    """The example comes before the arguments, which may fill a screen."""
    early = griffe.DocstringSectionText | griffe.DocstringSectionExamples
    for section in sorted(parsed(public.docstring), key=lambda each: not isinstance(each, early)):
        match section:
            case griffe.DocstringSectionText():
                yield linked(escaped(section.value), public)
            case griffe.DocstringSectionParameters():
                rows = {each.name: each.description for each in section.value}
                yield table("Argument", "Meaning", rows, public)
            case griffe.DocstringSectionRaises():
                rows = {str(each.annotation): each.description for each in section.value}
                yield table("Raises", "When", rows, public)
            case griffe.DocstringSectionReturns() | griffe.DocstringSectionYields():
                text = section.value[0].description
                yield f"**{section.kind.value.title()}:** {linked(escaped(text), public)}"
            case griffe.DocstringSectionExamples():
                for kind, text in section.value:
                    is_code = kind is griffe.DocstringSectionKind.examples
                    yield f'```pycon title="Example"\n{text}\n```' if is_code else text
            case griffe.DocstringSectionAdmonition():
                yield f"**{section.title}:** {escaped(section.value.description)}"
    if inspect.isclass(public.value) and (rows := attributes(public.value)):
        yield table("Attribute", "Meaning", rows, public)


def declaration(public: Public) -> str:
    """How it is called, what it derives from, or its value; nothing for a property or a result."""
    name, value = public.last_name if public.owner else public.name, public.value
    if public.signature is not None:
        lines = [f"{name}("]
        arguments = re.sub(r"<class '([\w.]+)'>", r"\1", str(public.signature)[1:])
        for part in re.split(r"(?<=,) (?=[\w*]+[=,)])", arguments):
            if len(lines[-1]) + len(part) >= WIDTH:
                lines.append("   ")
            lines[-1] += part if lines[-1].endswith("(") else f" {part}"
        return "\n".join(lines)
    if inspect.isclass(value) and issubclass(value, BaseException):
        return f"class {value.__name__}({', '.join(base.__name__ for base in value.__bases__)})"
    if public.is_data:
        shown = f"frozenset({sorted(value)})" if isinstance(value, frozenset) else repr(value)
        return textwrap.fill(
            f"{name} = {shown}", WIDTH, subsequent_indent="    ", break_on_hyphens=False
        )
    return ""


def entry(public: Public) -> Iterator[str]:
    shown = ".".join(public.name.split(".")[-2:]) if public.owner else public.name
    shown = shown.replace("fastvec.integrations.", "")
    labels = f'#{anchor(public)} data-toc-label="{escaped(public.last_name)}"'
    yield f"{'###' if public.owner else '##'} `{shown}` {{ {labels} .api }}"
    if code := declaration(public):
        yield f"```python\n{code}\n```"
    yield from body(public)


def rank(public: Public) -> tuple[bool, ...]:
    """A class comes first, then `fit`, other methods, properties, and those such as `__len__`."""
    name = public.last_name
    return bool(public.owner), name != "fit", name.startswith("_"), public.signature is None


def page(title: str) -> str:
    names = [name for name, its_title in titles().items() if its_title == title]
    parts = [f"# {title}"]
    if title.endswith("adapter"):  # a search finds fastvec's own names first
        parts.insert(0, "---\nsearch: {boost: 0.2}\n---")
    for name in names:
        own = sorted((each for each in public_names() if outermost(each) == name), key=rank)
        parts += [part for each in own if each.name in addresses() for part in entry(each)]
    return "\n\n".join(parts)


def on_config(config: MkDocsConfig) -> None:
    (section,) = (each["Python API"] for each in config.nav if "Python API" in each)
    section += [{title: f"api/{file_name(title)}"} for title in TOPICS]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for title in TOPICS:
        files.append(File.generated(config, f"api/{file_name(title)}", content=page(title)))
