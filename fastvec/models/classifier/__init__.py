"""Linear classifiers of texts, as fastText has them (Joulin et al. 2017)."""
