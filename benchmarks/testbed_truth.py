"""Whether a belief is true of a snapshot. It shares no code with prov_memory, and reads Python as tokens."""

import ast
import io
import re
import tokenize
from functools import lru_cache
from typing import NamedTuple

_BINDINGS = {"staticmethod", "classmethod", "property", "cached_property"}
_LAYOUT = {tokenize.COMMENT, tokenize.NL}


class Belief(NamedTuple):
    """That a file has this content, contains this quote, or gives the symbol `name` this signature."""

    kind: str
    path: str
    content: str
    name: str = ""

    def is_true(self, files: dict[str, str]) -> bool:
        """A quote is true while its words and marks follow each other in the file, however they are spaced."""
        text = files.get(self.path)
        if text is None:
            return False
        if self.kind == "quote":
            return _words(self.content) in _words(text)
        return self.content == (text if self.kind == "file" else signatures(text).get(self.name))

    def is_whole_line(self, files: dict[str, str]) -> bool:
        """Whether a quote is still a line of its own, with nothing added before or after it."""
        return self.content in map(str.strip, files.get(self.path, "").splitlines())


def candidates(files: dict[str, str]) -> list[Belief]:
    """All that can be believed: each file, each line of 20 characters or more that occurs once, and each symbol."""
    beliefs = []
    for path, text in sorted(files.items()):
        beliefs.append(Belief("file", path, text))
        lines = dict.fromkeys(line.strip() for line in text.removeprefix("\ufeff").splitlines())
        beliefs += [Belief("quote", path, line) for line in lines if len(line) >= 20 and text.count(line) == 1]
        if path.endswith(".py"):
            beliefs += [Belief("symbol", path, header, name) for name, header in signatures(text).items()]
    return beliefs


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+|[^\w\s]", text)) + " "


@lru_cache(maxsize=4096)
def signatures(source: str) -> dict[str, str]:
    """The headers of each dotted name's definitions. A class has those of its `__init__` too."""
    found: dict[str, str] = {}
    enclosing: list[tuple[int, str]] = []
    classes, bindings = set(), []
    for column, words in _statements(source):
        enclosing = [each for each in enclosing if each[0] < column]
        if words[0] == "@":
            bindings += _BINDINGS.intersection(words[-1:])
        elif words[0] in ("def", "class") or words[:2] == ["async", "def"]:
            outer = ".".join(name for _, name in enclosing)
            own = words[2 if words[0] == "async" else 1]
            name, header = f"{outer}.{own}".lstrip("."), " ".join(bindings + _header(words)) + "\n"
            for owner in [name, outer] if own == "__init__" and outer in classes else [name]:
                found[owner] = found.get(owner, "") + header
            if words[0] == "class":
                classes.add(name)
            enclosing.append((column, own))
            bindings = []
    return found


def _statements(source: str) -> list[tuple[int, list[str]]]:
    """Each logical line's column and tokens, with strings in one spelling. None, if it cannot be tokenised."""
    statements: list[tuple[int, list[str]]] = []
    ended = True
    try:
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.NEWLINE:
                ended = True
            elif token.type not in _LAYOUT and token.string.strip():
                if ended:
                    statements.append((token.start[1], []))
                ended = False
                statements[-1][1].append(_spelling(token))
    except (tokenize.TokenError, SyntaxError):
        return []
    return statements


def _spelling(token: tokenize.TokenInfo) -> str:
    try:
        return (
            repr(ast.literal_eval(token.string)) if token.type in (tokenize.STRING, tokenize.NUMBER) else token.string
        )
    except (ValueError, SyntaxError):
        return token.string


def _header(words: list[str]) -> list[str]:
    """The tokens before the colon that opens the body, less trailing commas."""
    header: list[str] = []
    depth = 0
    for word in words:
        if word == ":" and depth == 0:
            break
        closing = word in (")", "]", "}")
        depth += (word in ("(", "[", "{")) - closing
        if closing and header[-1] == ",":
            header.pop()
        header.append(word)
    return header
