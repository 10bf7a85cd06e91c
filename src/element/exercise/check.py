"""Runs just before an exercise's check, in the reader's namespace, where `__` keeps a name out of sight."""


def __begin_check(code: str, output: str, execution_count: int) -> None:
    """Gives the check the answer's code, output and result, and defines what undoes the check's assignments."""
    import builtins

    names = builtins.globals()
    before = names.copy()

    def end_check() -> None:
        for name in names.keys() - before.keys():
            del names[name]
        names.update(before)

    result = builtins.vars(builtins)["Out"].get(execution_count)
    names.update(_code=code, _output=output, _result=result, __end_check=end_check)
