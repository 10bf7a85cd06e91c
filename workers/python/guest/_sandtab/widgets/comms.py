"""Jupyter's comms, carried by `Context.send`. Widgets and their callbacks are in the heap, so they outlive a reload."""

from base64 import b64decode
from types import ModuleType
from typing import Any

from comm.base_comm import BaseComm

from _sandtab import listeners, parents
from _sandtab.rich import figures

from . import looks, outbox
from .models import Json, Model, models, plain, values_of

_comms: dict[str, WidgetComm] = {}


class WidgetComm(BaseComm):  # type: ignore[misc]
    """A comm with any other target has nobody at its far end, as in a Jupyter that lacks the extension."""

    def publish_msg(
        self, msg_type: str, data: Json | None = None, metadata: object = None, buffers: Any = None, **keys: object
    ) -> None:
        data, buffers = data or {}, buffers or []
        if msg_type == "comm_open" and self.target_name == "jupyter.widget":
            self._open(data, buffers)
        elif _comms.get(self.comm_id) is not self:
            return
        elif msg_type == "comm_close":
            del _comms[self.comm_id]
            outbox.close(self.comm_id)
        elif data.get("method") == "update":
            outbox.change(self.comm_id, values_of(data, buffers))
            if not self._is_stock:  # Such widgets use attributes as signals, which merging would lose.
                outbox.flush()
        elif data.get("method") == "custom" and models[self.comm_id].is_shown:
            outbox.flush({"custom": {"id": self.comm_id, "content": plain(data.get("content"))}}, map(bytes, buffers))

    def _open(self, data: Json, buffers: list[Any]) -> None:
        state = data.get("state", {})
        model = Model(state.get("_model_name", ""))
        model.update(values_of(data, buffers))
        self._is_stock = str(state.get("_model_module")).startswith("@jupyter-widgets/")
        self.run_id = parents.run_id.get()
        models[self.comm_id], _comms[self.comm_id] = model, self

    def receive_change(self, patch: Json) -> None:
        parts = patch.get("buffers", [])
        data = {"method": "update", "state": patch["state"], "buffer_paths": [part["path"] for part in parts]}
        buffers = [b64decode(part["data"]) for part in parts]
        is_upload = models[self.comm_id].name == "FileUploadModel"
        # Every view hears of the change before its callbacks run. Uploaded bytes have no need to go back.
        outbox.change(self.comm_id, values_of(data, [] if is_upload else buffers))
        self.receive(data, buffers)
        # A value that validation refused, or set back to what it was, causes no update of its own.
        if self._is_stock and not is_upload and (widget := getattr(self._msg_callback, "__self__", None)):
            widget.send_state([key for key in patch["state"] if key in widget.keys])

    def receive(self, data: Json, buffers: list[bytes]) -> None:
        outbox.flush({"live": [self.comm_id]})
        if self._msg_callback:
            content = {"comm_id": self.comm_id, "data": data}
            self._msg_callback({"content": content, "buffers": [memoryview(buffer) for buffer in buffers]})


def connect(comm: ModuleType) -> None:
    vars(comm).update(create_comm=WidgetComm)
    listeners.subscribe(outbox.TOPIC, _hear)
    looks.install()


def _hear(message: Json, buffers: list[bytes]) -> None:
    """A page asks for the state of some widgets, changes one, or sends one a message such as a click."""
    if "show" in message:
        outbox.answer(message["show"])
        return
    comm = _comms.get(message["id"])
    if comm is None:
        return
    # What a callback prints outside an Output goes under the cell that made the widget.
    parents.run_id.set(comm.run_id)
    parents.switch_to(comm.run_id)
    try:
        if "state" in message:
            comm.receive_change(message)
        else:
            comm.receive({"method": "custom", "content": message.get("content")}, buffers)
    finally:
        figures.show_open_figures()
        outbox.flush()
