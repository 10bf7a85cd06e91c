"""Drives a session's function from one form to the next. A worker holds one session."""

import inspect
import json
from collections.abc import AsyncGenerator, Generator
from typing import Any

from sandtab import UI

from .pinned_code import load_pinned
from .rich.bundles import to_json
from .rich.figures import figure_of
from .rich.publish import display, publish_display_data

Steps = Generator[object, object, object] | AsyncGenerator[object, object]

# The function's generator, then each one that the one before it yielded.
_stack: list[Steps] = []


async def start(file_path: str, func_name: str, params_json: str) -> dict[str, str]:
    module = await load_pinned(file_path)
    function = getattr(module, func_name, None)
    if not callable(function):
        defined = [
            name for name, it in vars(module).items() if inspect.isfunction(it) and it.__module__ == module.__name__
        ]
        raise AttributeError(f"{file_path} has no function {func_name}. It defines: {', '.join(defined) or 'none'}.")
    value = function(**json.loads(params_json))
    if inspect.isawaitable(value):
        value = await value
    if not isinstance(value, Generator | AsyncGenerator):
        return _completed(value)
    _stack.append(value)
    return await _advance(None)


async def resume(answers_json: str) -> dict[str, str]:
    if not _stack:
        raise RuntimeError("The session is not waiting for a form")
    return await _advance(json.loads(answers_json))


async def cancel() -> dict[str, str]:
    """Runs the `finally` blocks, innermost first. They may add to the report, but a form ends them."""
    failure: BaseException | None = None
    while _stack:
        steps = _stack.pop()
        try:
            is_done, value = await _step(steps, None, GeneratorExit())
            while not is_done and not isinstance(value, UI):
                _show(value)
                is_done, value = await _step(steps, None, None)
        except GeneratorExit:
            pass
        except Exception as error:
            failure = failure or error
    if failure:
        raise failure
    return _completed(None)


async def _advance(reply: object) -> dict[str, str]:
    """A yielded generator is run in place and its result sent back, since an async one cannot `yield from`."""
    error: BaseException | None = None
    while _stack:
        try:
            is_done, value = await _step(_stack[-1], reply, error)
        except BaseException as raised:
            _stack.pop()
            if not _stack:
                raise
            error = raised
            continue
        reply, error = None, None
        if is_done:
            _stack.pop()
            reply = value
        elif isinstance(value, Generator | AsyncGenerator):
            _stack.append(value)
        else:
            try:
                if isinstance(value, UI):
                    return {"status": "waiting", "formJson": to_json(value.to_dict(), f"The form {value.title!r}")}
                _show(value)
            except BaseException as raised:  # Raised at the yield, so that the traceback names its line.
                error = raised
    return _completed(reply)


async def _step(steps: Steps, reply: object, error: BaseException | None) -> tuple[bool, Any]:
    """Whether the generator has finished, and what it returned or yielded."""
    try:
        if isinstance(steps, Generator):
            return False, steps.send(reply) if error is None else steps.throw(error)
        return False, await (steps.asend(reply) if error is None else steps.athrow(error))
    except StopIteration as stop:
        return True, stop.value
    except StopAsyncIteration:
        return True, None


def _show(value: object) -> None:
    if isinstance(value, str) and not hasattr(value, "_repr_html_"):
        publish_display_data({"text/plain": value})
    elif value is not None:
        display(figure_of(value))


def _completed(result: object) -> dict[str, str]:
    if result is None:
        return {"status": "completed"}
    return {"status": "completed", "resultJson": to_json(result, "What the session's function returned")}
