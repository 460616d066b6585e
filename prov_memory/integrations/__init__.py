"""Other programs' ways in: MCP, Claude Code and LangGraph. They call `Memory`, and hold no rules of belief."""
