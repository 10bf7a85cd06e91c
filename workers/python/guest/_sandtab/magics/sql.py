"""%%sql and %sql. The work is done by a part, which is fetched with pandas on first use."""

import codecs
import keyword
import re
from importlib import import_module
from typing import Any

from _sandtab import imports, wheels

from . import handover
from .invocation import Invocation

_STATEMENT = re.compile(r"(?i)(select|with)\b|(values|create|insert|update|delete|drop|alter|pragma|explain) +[\w(]")
_ADDRESS = re.compile(r"(?P<engine>[\w+]+):///?(?P<path>.*)")
# Each option for data files, with the table viewer's name for it and the values that it takes.
_SETTINGS = {
    "dates": ("dateOrder", "day|month", "day or month, whichever comes first"),
    "decimal": ("decimal", "[.,]", "a point or a comma"),
    "encoding": ("encoding", ".+", "the name of an encoding"),
    "header": ("headerRow", "[0-9]+", "the number of the row that has the names, or 0 for none"),
    "separator": ("separator", r'[^\r\n"]', "one character"),
    "sheet": ("sheet", ".+", "the name of a sheet"),
}

_usual_database: str | None = None


async def sql(call: Invocation) -> Any:
    """%%sql [name] [-d file]: queries DataFrames, CSV files and SQLite files by name, and gives a DataFrame.

    With a name, the result is kept in that variable. With -d, the statements run in that SQLite file.
    --dates day|month, --decimal, --separator, --header, --encoding and --sheet say how to read data files.
    :name in a statement is the variable of that name. `%sql query` is the form for one line.
    """
    global _usual_database
    if handover.real and handover.real.find_cell_magic("sql"):  # An extension such as JupySQL has been loaded.
        return handover.real.run_own_magic(call)
    if call.cell is None and _ADDRESS.match(call.line):
        _usual_database = _read_line(call)[1]
        return None
    settings: dict[str, Any] = {}
    if call.cell is None or _STATEMENT.match(call.line):
        script, name, database = f"{call.line}\n{call.cell or ''}", None, _usual_database
    else:
        script, (name, database, settings) = f"\n{call.cell}", _read_line(call)
    await imports.prefetch_source("import pandas")
    await wheels.install_part("sql")
    result = await import_module("_sandtab.parts.sql").run(script, call.names(), database, settings)
    if name:
        call.caller.f_globals[name] = result
    return result


def _read_line(call: Invocation) -> tuple[str | None, str | None, dict[str, Any]]:
    """Other notebooks write `name <<` and `sqlite:///file`, which mean the same."""
    options, words = call.arguments("d:", tuple(f"{each}=" for each in ("database", *_SETTINGS)), in_any_order=True)
    name, database = None, options.pop("--database", options.pop("-d", _usual_database))
    for word in words:
        if address := _ADDRESS.fullmatch(word):
            if address["engine"] != "sqlite":
                raise call.error(f"{address['engine']} is unavailable. The engine is SQLite, as in sqlite:///shop.db")
            database = None if address["path"] in ("", ":memory:") else address["path"]
        elif not name and (bare := word.removesuffix("<<")).isidentifier() and not keyword.iskeyword(bare):
            name = bare
        elif word != "<<":
            raise call.error(f"{word} is not understood. Write %%sql [name] [-d file], with the statements below it")
    return name, database, dict(_setting(call, option, value) for option, value in options.items())


def _setting(call: Invocation, option: str, value: str) -> tuple[str, Any]:
    name, pattern, wanted = _SETTINGS[option.removeprefix("--")]
    value = "\t" if name == "separator" and value in ("tab", r"\t") else value
    refusal = call.error(f"{option} takes {wanted}, and not {value!r}")
    if not re.fullmatch(pattern, value):
        raise refusal
    try:
        return name, int(value) if name == "headerRow" else codecs.lookup(value).name if name == "encoding" else value
    except LookupError:
        raise refusal from None
