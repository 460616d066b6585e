"""The parts of `Memory`. They read arguments and call the room that does the work, and hold no rules of their own."""
