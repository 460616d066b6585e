"""Looking at evidence in the world: once when it is cited, and again when it is checked."""
