"""Words that belong together, such as new_york (Mikolov et al. 2013)."""
