"""The names of a store's folder and of what is in it."""

FOLDER = ".prov-memory"
LEDGER = "ledger.sqlite"
GRAPH = "graph"
CAPSULES = "capsules"
