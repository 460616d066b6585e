"""Transcripts, other memories' exports and JSON, read into claims."""
