"""Claude Code: installing into a project, and the hooks."""
