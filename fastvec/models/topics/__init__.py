"""Latent Dirichlet allocation (Blei, Ng and Jordan 2003)."""
