"""Every write: one call becomes one change, made of nanopublications that passed the shapes."""
