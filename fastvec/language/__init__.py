"""What language models are made of: their units, and n-gram counts, estimates and tries."""
