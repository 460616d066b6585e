"""The HTTP server: a JSON API, a SPARQL endpoint, linked data, MCP and the review page."""
