"""Summaries, capsules and the audit: passing memory on without making it surer than it was."""
