"""Every read: the visibility gate, search, lineage, history and conflicts."""
