"""Models that factorise a matrix of counts."""
