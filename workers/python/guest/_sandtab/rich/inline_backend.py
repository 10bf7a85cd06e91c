"""The matplotlib backend: Agg, whose figures are shown as output."""

from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

from . import figures


class FigureManager(FigureManagerBase):  # type: ignore[misc]
    def show(self) -> None:
        figures.show(self.canvas.figure)

    def close(self) -> None:
        Gcf.destroy(self)

    @classmethod
    def pyplot_show(cls, *args: object, block: bool | None = None) -> None:
        figures.show_open_figures()


class FigureCanvas(FigureCanvasAgg):  # type: ignore[misc]
    manager_class = FigureManager

    def draw_idle(self) -> None:
        """There is no window to refresh, so `plt.ion()` need not draw after every call."""


def open_managers() -> list[FigureManager]:
    managers = [manager for manager in Gcf.get_all_fig_managers() if isinstance(manager, FigureManager)]
    return sorted(managers, key=lambda manager: manager.num)
