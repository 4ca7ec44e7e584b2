"""The epoch driver, and the pieces that a native training job is made of."""
