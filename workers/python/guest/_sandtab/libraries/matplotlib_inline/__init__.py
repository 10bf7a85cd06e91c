"""Sandtab's stand-in for matplotlib-inline, imported under that name."""

from . import backend_inline

__all__ = ["backend_inline"]
