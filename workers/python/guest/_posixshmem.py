"""Stands in for CPython's extension of this name, which `multiprocessing` imports whether or not it is used."""

import errno


def shm_open(path: str, flags: int, mode: int = 0o777) -> int:
    raise OSError(errno.ENOTSUP, "Workers share no memory on a static host. Use multiprocessing.Array, or a file.")


def shm_unlink(path: str) -> None:
    raise FileNotFoundError(errno.ENOENT, "There is no such shared memory", path)
