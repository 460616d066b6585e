"""The sizes past which input is refused or cut. docs/guarantees.md lists them."""

TEXT = 1_000_000
"""Characters in a claim's text."""

NAME = 1_000
"""Characters in a name: a subject, predicate, scope, asserter, conversation or metadata key."""

NOTE = 10_000
"""Characters in a reason, a doubt's note, a context, a value or a locator."""

GROUNDS = 400
"""Premises and pieces of evidence in one write. With the next two, it keeps a nanopublication near 1,200 triples."""

METADATA = 64
"""Metadata entries on one claim."""

DOUBTS = 50
"""Doubts given in one write, and distinct notes that a claim inherits for one reason."""

EXCERPT = 500
"""Characters kept of a piece of evidence."""

TOOL_OUTPUT = 4_000
"""Characters of a tool's result that `ingest` keeps as the claim's text."""

SUPPORT = 1_000
"""Distinct primary sources counted for one claim."""

CAPSULE = 256_000_000
"""Characters in a file that `resume` reads."""
