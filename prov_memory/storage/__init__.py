"""The ledger, and the graph that follows it."""
