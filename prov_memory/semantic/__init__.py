"""Search by meaning: a model that embeds texts, and the vectors of a store. It needs the `semantic` extra."""

from prov_memory.extras import needing

with needing("semantic", "search by meaning"):
    import numpy  # noqa: F401
