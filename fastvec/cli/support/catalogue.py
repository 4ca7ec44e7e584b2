"""Each command's summary, by job. They are here so that `fastvec --help` imports no command."""

COMMANDS = {
    "Training": {
        "train": "Train a model on text, labelled texts, events or a graph.",
        "update": "Train a saved model on more text or events.",
        "corpus": "Read text once and save it, so that later runs start sooner.",
        "phrases": "Find words that belong together, such as new_york.",
    },
    "Using word vectors": {
        "similar": "List the nearest neighbours of a word.",
        "analogy": "Answer the question: A is to B as C is to what?",
        "index": "Index vectors for fast, approximate search.",
        "align": "Map one set of vectors into the space of another.",
        "average": "Average the vectors of several runs, or centre them.",
    },
    "Classifying, scoring and filtering text": {
        "classify": "Label texts with a classifier.",
        "quantize": "Make a classifier far smaller.",
        "score": "Measure how likely a language model finds some text.",
        "generate": "Continue a sentence with a language model.",
        "filter": "Score the records of a data set, and keep those that pass.",
    },
    "Searching and recommending": {
        "search": "List the documents that are most like a text.",
        "topics": "List the main words of each topic of a topic model.",
        "recommend": "Suggest the items that someone may want next.",
    },
    "Studying change and bias": {
        "change": "Find the words whose use has changed between periods.",
        "stability": "Measure how far several runs agree on each word's neighbours.",
        "weat": "Test word vectors for a bias between two sets of words.",
        "axis": "Place words on a scale between two opposite meanings.",
    },
    "Judging and viewing models": {
        "evaluate": "Score vectors, a search or a classifier on evaluation sets.",
        "compare": "Train several models on one corpus, and compare them.",
        "plot": "Draw words, topics, documents or a loss curve.",
        "explore": "Browse words, documents and topics on a local web page.",
    },
    "Working with other tools": {
        "convert": "Write a model or its vectors in another format.",
        "run": "Run a gensim program faster, without changing it.",
        "word2vec": "Train with the flags of the original word2vec.c.",
    },
    "Checking a file or this machine": {
        "info": "Describe a file, or this installation.",
        "demo": "Try fastvec on the docstrings of Python, NumPy and SciPy.",
        "bench": "Measure how many words a second this machine trains on.",
    },
}
SUMMARIES = {name: summary for job in COMMANDS.values() for name, summary in job.items()}
