"""Rewrites IPython's syntax into calls on `Shell`, line for line."""

import re
import tokenize
from collections.abc import Container
from contextlib import suppress

SHELL_NAME = "__sandtab_shell__"
"""The builtin through which rewritten code reaches the `Shell`."""

AWAITED_MAGICS = frozenset({"cat", "ls", "pip", "run", "sql", "sx", "system"})
"""Line magics that are coroutines. A cell awaits them. Inside a function they have to block, which needs JSPI."""

AWAITED_CELL_MAGICS = frozenset({"sql"})

WRAPPING_MAGICS = frozenset({"capture", "time"})
"""Cell magics that are context managers round ordinary code."""

# Matches a line of IPython's syntax. No Python statement can begin in any of these ways.
_ESCAPE = r"""
    (?P<indent>[ \t]*+)
    (?:
        (?P<help> \?\??%{0,2}[\w.*]++ | %{0,2}[\w.*]++\?\?? ) [ \t]*+ (?:\#.*)? $
      | (?P<target> \w[\w., \t]*+ =[ \t]*+ )?
        (?: %(?P<magic>%?[^\W\d]\w*+) | (?P<bang>!!?+)(?!=) | (?P<pip>pip3?)(?=[ \t]++(?:install|list|freeze)\b) )
        (?P<rest>.*)
    )
"""
_escape = re.compile(_ESCAPE, re.VERBOSE)
_any_escape = re.compile("^" + _ESCAPE, re.VERBOSE | re.MULTILINE)
_opens_scope = re.compile(r"(?:def|class|async[ \t]+def)\b")
_bare_command = re.compile(r"(cat|cd|ls|pwd)(?:[ \t][^\n=:]*)?\n*")


def add_percent(cell: str, names: Container[str]) -> str:
    """A cell that is only `ls`, `cd data` or the like means the magic, unless it names a variable."""
    match = _bare_command.fullmatch(cell)
    return f"%{cell}" if match and match[1] not in names else cell


def transform(source: str) -> str:
    """Gives Python with the same line numbers, which may await at its top level. Plain Python comes back as it is."""
    if not any(sign in source for sign in ("%", "!", "?", "pip")):
        return source
    text = source.replace("\r\n", "\n").replace("\r", "\n")
    if not _any_escape.search(text):
        return source
    rewritten = _Rewriter(text).run()
    return source if rewritten == text else rewritten


class _Rewriter:
    """Feeds lines to Python's own tokenizer, and rewrites those that it asks for at the start of a statement.

    A line inside a string, inside brackets or after a backslash is thus never touched.
    """

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.next_row = 0
        self.statement_row = 0
        self.has_code = False
        self.scope_indent: int | None = None

    def run(self) -> str:
        depth = 0
        # What cannot be tokenized is left for the compiler to report.
        with suppress(tokenize.TokenError, SyntaxError, UnicodeError):
            for token in tokenize.generate_tokens(self.read_line):
                if token.type == tokenize.OP:
                    depth += (token.string in ("(", "[", "{")) - (token.string in (")", "]", "}"))
                elif token.type in (tokenize.NEWLINE, tokenize.NL) and depth == 0:
                    self.statement_row = token.start[0]
        return "\n".join(self.lines)

    def read_line(self) -> str:
        row = self.next_row
        if row == len(self.lines):
            return ""
        self.next_row += 1
        code = self.lines[row].lstrip()
        if row == self.statement_row and code and not code.startswith("#"):
            self.track_scope(len(self.lines[row]) - len(code), code)
            if match := _escape.match(self.lines[row]):
                self.lines[row] = self.rewrite(row, match)
            else:
                self.has_code = True
        return self.lines[row] + "\n"

    def track_scope(self, indent: int, code: str) -> None:
        """Notes whether statements are inside a function or a class, where they cannot await."""
        if self.scope_indent is None or indent <= self.scope_indent:
            self.scope_indent = indent if _opens_scope.match(code) else None

    def rewrite(self, row: int, match: re.Match[str]) -> str:
        is_first, self.has_code = not self.has_code, True
        indent = match["indent"]
        if is_first and indent and not all(line.startswith(indent) for line in self.lines[row:] if line.strip()):
            indent = ""  # Only this line is indented, so the space is a slip, which Jupyter forgives too.
        if match["help"]:
            detail = "pinfo2" if "??" in match["help"] else "pinfo"
            return f"{indent}{SHELL_NAME}.run_line_magic({detail!r}, {match['help'].strip('?')!r})"

        name, rest = match["magic"] or "", self.join_continued(row, match["rest"]).strip()
        if name.startswith("%"):
            if is_first and not match["target"]:
                return indent + self.rewrite_cell(row, name[1:], rest, indent)
        elif match["bang"]:
            name = "sx" if match["target"] or match["bang"] == "!!" else "system"
        elif match["pip"]:
            name = "pip"
        call = f"{SHELL_NAME}.run_line_magic({name!r}, {rest!r})"
        if name in AWAITED_MAGICS and self.scope_indent is None:
            call = f"await {SHELL_NAME}.start_line_magic({name!r}, {rest!r})"
        # As after any expression, a semicolon hides the value.
        return f"{indent}{match['target'] or ''}{call}{';' if name == 'time' and rest.endswith(';') else ''}"

    def rewrite_cell(self, row: int, name: str, arguments: str, indent: str) -> str:
        if name in WRAPPING_MAGICS:
            # The body stays the cell's own code, so that await, imports and its last expression work as usual.
            self.has_code = False
            return f"{SHELL_NAME}.wrap_cell({name!r}, {arguments!r})"
        body = "\n".join(line.removeprefix(indent) for line in self.lines[row + 1 :])
        self.lines[row + 1 :] = [""] * (len(self.lines) - row - 1)
        start = f"await {SHELL_NAME}.start" if name in AWAITED_CELL_MAGICS else f"{SHELL_NAME}.run"
        return f"{start}_cell_magic({name!r}, {arguments!r}, {body!r})"

    def join_continued(self, row: int, text: str) -> str:
        parts = [text]
        while parts[-1].endswith("\\") and row + 1 < len(self.lines):
            row += 1
            parts[-1:] = parts[-1][:-1], self.lines[row]
            self.lines[row] = ""
        return " ".join(parts)
