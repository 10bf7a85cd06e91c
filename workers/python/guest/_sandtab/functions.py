"""The page's functions as Python functions: the `tools` of the module `sandtab`."""

import json
import sys
from collections.abc import Callable, Coroutine
from inspect import Parameter, Signature
from opcode import opmap
from types import FrameType, ModuleType
from typing import Any

from . import host
from .rich.bundles import to_json

type Info = dict[str, Any]
"""A `FunctionInfo` of src/protocol/functions.ts."""

_MORE = "more_args"
_offered = ""


async def call(name: str, args: object = None) -> Any:
    """Calls one of the functions that the page gave this context, with JSON in and out."""
    if not isinstance(name, str):
        raise TypeError(f"call() takes a function's name, not {type(name).__name__}")
    return json.loads(await host.call(name, to_json(args, f"The argument of {name}")))


class _Tools(ModuleType):
    """As a module, it gets a `help()` that lists its functions."""

    def __getattr__(self, name: str) -> Any:
        known = ", ".join(vars(self).get("__all__", ())) or "none"
        raise AttributeError(f"The page gave this context no function named {name!r}. It gave: {known}")


tools = _Tools(
    "sandtab.tools",
    "The page's functions. `tools.f(a=1)` waits for the result; `tools.f.aio(a=1)` is a coroutine, for asyncio.gather.",
)


def offer(catalog: str) -> None:
    """Fills `tools` with the functions of the page's handle that started a run."""
    global _offered
    if catalog == _offered:
        return
    _offered = catalog
    members = vars(tools)
    for alias in members.get("__all__", ()):
        members.pop(alias, None)
    functions = {info["alias"]: _define(info) for info in json.loads(catalog)}
    members.update(functions, __all__=list(functions))


def _define(info: Info) -> Callable[..., Any]:
    signature = _signature(info)

    def aio(*args: Any, **kwargs: Any) -> Coroutine[Any, Any, Any]:
        try:
            return call(info["name"], _argument(info, signature, args, kwargs))
        except TypeError as error:
            raise TypeError(f"tools.{info['alias']}{signature}: {error}") from None

    def function(*args: Any, **kwargs: Any) -> Any:
        pending = aio(*args, **kwargs)
        if _awaits_result(sys._getframe(1)):
            return pending
        return host.block_on(pending, f"tools.{info['alias']}() without await")

    for each in (function, aio):
        each.__name__ = each.__qualname__ = info["alias"]
        each.__module__, each.__doc__ = tools.__name__, info["doc"] or None
        vars(each)["__signature__"] = signature
    vars(function)["aio"] = aio
    return function


def _awaits_result(caller: FrameType) -> bool:
    """Whether the call was written `await tools.f()`. People and models write it both ways, and both should work."""
    operations = caller.f_code.co_code[caller.f_lasti :: 2]
    following = next((it for it in operations[1:] if it != opmap["CACHE"]), None)
    return following == opmap["GET_AWAITABLE"]


class _Written(str):
    """Stands in a signature without quotes."""

    __repr__ = str.__str__


def _signature(info: Info) -> Signature:
    parameters = [
        Parameter(
            it["alias"],
            Parameter.POSITIONAL_OR_KEYWORD,
            default=Parameter.empty if it["required"] else _Written("..."),
            annotation=_Written(it["pythonType"]),
        )
        for it in info.get("parameters", ())
    ]
    if "parameters" not in info:
        parameters.append(Parameter("value", Parameter.POSITIONAL_ONLY, default=_Written("...")))
    if info["open"] or "parameters" not in info:
        parameters.append(Parameter(_MORE, Parameter.VAR_KEYWORD))
    return Signature(parameters, return_annotation=_Written(info["pythonResult"]))


def _argument(info: Info, signature: Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
    """The one JSON value that the page's function gets."""
    parameters = info.get("parameters")
    if parameters is None:
        if len(args) > 1 or (args and kwargs):
            raise TypeError("it takes keyword arguments, or one value")
        return args[0] if args else kwargs
    first_takes_dict = parameters and "object" in (parameters[0]["types"] or ["object"])
    if len(args) == 1 and not kwargs and isinstance(args[0], dict) and not first_takes_dict:
        kwargs = args[0]  # As in JavaScript.
        args = ()
    aliases = {it["key"]: it["alias"] for it in parameters}
    given = signature.bind(*args, **{aliases.get(key, key): value for key, value in kwargs.items()}).arguments
    argument = dict(given.get(_MORE, {}))
    for it in parameters:
        # None means "left out", as is usual in Python, unless the schema takes null.
        takes_none = it["required"] or "null" in (it["types"] or ["null"])
        if it["alias"] in given and (given[it["alias"]] is not None or takes_none):
            argument[it["key"]] = given[it["alias"]]
    return argument


sys.modules[tools.__name__] = tools
offer("[]")
