"""Stop lists by language. The built-in one has the closed classes of English, in lower case."""

from fastvec._base.extras import require
from fastvec.errors import SettingError

_CLASSES = {
    "determiners": """
        a an the this that these those each every either neither another other others some any no
        all both few fewer many much more most less least several such same own enough
    """,
    "pronouns": """
        i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
        himself she her hers herself it its itself they them their theirs themselves who whom whose
        which what whoever whichever whatever someone somebody something anyone anybody anything
        everyone everybody everything nobody nothing none
    """,
    "prepositions": """
        about above across after against along among amongst around at before behind below beneath
        beside besides between beyond by despite down during except for from in inside into of off
        on onto out outside over per since through throughout till to toward towards under until up
        upon via with within without
    """,
    "conjunctions": """
        and or but nor so yet if unless because although though while whereas whether as than when
        whenever where wherever whereby why how
    """,
    "auxiliaries": """
        am is are was were be been being have has had having do does did doing can cannot could may
        might must shall should will would ought
    """,
    "adverbs": """
        not also too very just only even quite rather almost again already always never ever often
        sometimes still then there here now once thus hence therefore however moreover otherwise
        instead indeed perhaps else
    """,
    "contractions": """
        i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's
        she'd she'll it's they're they've they'd they'll that's there's what's who's let's isn't
        aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't can't couldn't won't
        wouldn't shouldn't mustn't
    """,
}

ENGLISH_STOPWORDS = frozenset(word for words in _CLASSES.values() for word in words.split())

# Those that may stand inside a name or a term, as in "bank of america".
ENGLISH_CONNECTORS = frozenset(
    {"a", "an", "the", "and", "or", "at", "by", "for", "from", "in", "of", "on", "to", "with"}
)


def stopwords(*languages: str) -> frozenset[str]:
    """Get the stop words of one or more languages: common words, such as "the", that say little.

    Args:
        languages: Names, such as "german". English is built in. The other lists come from the
            stop-words package, in the `stopwords` extra.

    Returns:
        A frozen set of words in lower case, for the `stopwords` argument of `Corpus`.

    Raises:
        SettingError: If no language is given, or there is no list for one of them.
        MissingExtraError: If a list needs the stop-words package, and that is not installed.

    Example:
        >>> words = (fastvec.stopwords("english") | {"film"}) - {"not"}
        >>> list(fastvec.Corpus(["the film is not good"], stopwords=words))
        [['not', 'good']]
    """
    if not languages:
        raise SettingError("stopwords() needs a language, such as 'english'")
    return frozenset().union(*map(_list_of, languages))


def _list_of(language: str) -> frozenset[str]:
    if language == "english":
        return ENGLISH_STOPWORDS
    library = require("stop_words")
    if language not in (known := sorted(library.AVAILABLE_LANGUAGES)):
        raise SettingError(
            f"stopwords must be a collection of words or one of {', '.join(known)}, "
            f"not {language!r:.50}"
        )
    return frozenset(library.get_stop_words(language))
