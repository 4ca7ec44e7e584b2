"""word2vec, fastText and doc2vec, which predict each word from what is round it."""
