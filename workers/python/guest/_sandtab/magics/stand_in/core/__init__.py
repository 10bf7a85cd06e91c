"""Where older notebooks import the display classes from."""

import sys

from .. import display

sys.modules[f"{__name__}.display"] = display
