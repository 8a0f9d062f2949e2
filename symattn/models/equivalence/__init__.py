"""Whether two models are one function, how far apart they are, and twins of a model."""
