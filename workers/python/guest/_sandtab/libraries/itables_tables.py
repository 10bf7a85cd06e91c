"""Each of ITables' tables carries its script, since an output can use nothing that another one loaded."""

from functools import wraps
from typing import Any


def adapt(module: Any) -> None:
    from_template = module.html_table_from_template

    def with_script(**arguments: Any) -> str:
        script = module.generate_init_offline_itables_html(module.opt.dt_bundle)
        return f"{script}{from_template(**{**arguments, 'connected': False})}"

    @wraps(module.init_notebook_mode)
    def init_notebook_mode(all_interactive: bool = True, *args: object, **options: object) -> None:
        module.set_itables_repr_html_methods(all_interactive)

    module.html_table_from_template = with_script
    module.init_notebook_mode = init_notebook_mode
    # Its own test calls get_ipython, which libraries are refused.
    module._html_display_is_supported = lambda: True
