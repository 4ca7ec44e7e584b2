"""gensim at its fastest, in `corpus_file` mode. Arguments: corpus, output, settings as JSON."""

import json
import sys

from gensim.models import Doc2Vec, Word2Vec

if __name__ == "__main__":
    corpus, output, settings = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
    model = (Doc2Vec if "dm" in settings else Word2Vec)(corpus_file=corpus, **settings)
    model.wv.save_word2vec_format(output, binary=True)
