"""What is believed, and why: the fold over records and the conflict policy. No I/O of its own."""
