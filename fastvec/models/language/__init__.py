"""Language models: n-grams, a neural network, and mixtures of them."""
