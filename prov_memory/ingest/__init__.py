"""Transcripts in, captured claims out."""
