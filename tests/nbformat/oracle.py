"""Answers one question, named by the argument, about each notebook text in the JSON list on standard input."""

import json
import sys
import warnings

import nbformat


def problem(text: str) -> str | None:
    """Why the notebook is invalid. nbformat only warns of some faults, and then repairs them."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            nbformat.validate(json.loads(text))
        except (nbformat.ValidationError, Warning) as error:
            return str(error)
    return None


def read(text: str) -> object:
    return nbformat.reads(text, as_version=4)


answer = {"problem": problem, "read": read}[sys.argv[1]]
json.dump([answer(text) for text in json.loads(sys.stdin.buffer.read())], sys.stdout)
