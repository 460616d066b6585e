"""Frozen values and the rules for making them. No I/O."""
