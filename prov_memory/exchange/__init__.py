"""Export, load and verification of nanopublications."""
