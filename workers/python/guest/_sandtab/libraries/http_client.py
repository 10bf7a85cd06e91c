"""Gives `http.client`, and so `urllib` and pandas, the browser's HTTP in the place of a socket."""

import io
from json import dumps, loads
from typing import Any

import _sandtab_js as js
from pyodide.ffi import to_js

from _sandtab import host
from _sandtab.event_loop import can_block

# The browser sets these itself. One from a script is refused, or asks more of the server's CORS.
_BROWSERS_OWN = {"accept-encoding", "connection", "content-length", "host", "transfer-encoding", "user-agent"}
# The browser has already undone what these describe.
_UNDONE = {"connection", "content-encoding", "content-length", "transfer-encoding"}


def adapt(client: Any) -> None:
    for scheme, kind in (("http", client.HTTPConnection), ("https", client.HTTPSConnection)):

        def connect(self: Any, scheme: str = scheme) -> None:
            name = f"[{self.host}]" if ":" in self.host else self.host
            timeout = self.timeout if isinstance(self.timeout, int | float) else None
            self.sock = _Socket(f"{scheme}://{name}:{self.port}", timeout)

        kind.connect = connect

    send_request = client.HTTPConnection.request

    # urllib turns a failure into a URLError only while the request is being sent.
    def request(self: Any, *args: Any, **options: Any) -> None:
        send_request(self, *args, **options)
        if isinstance(self.sock, _Socket):
            self.sock.exchange()

    client.HTTPConnection.request = request


class _Socket:
    """Carries one request, which it sends whole. The browser follows redirects."""

    def __init__(self, origin: str, timeout: float | None) -> None:
        self._origin, self._timeout = origin, timeout
        self._sent = io.BytesIO()
        self._reply: bytes | None = None

    def sendall(self, data: bytes) -> None:
        self._sent.write(data)

    def settimeout(self, timeout: float | None) -> None:
        self._timeout = timeout

    def makefile(self, _mode: str) -> io.BytesIO:
        return io.BytesIO(self._reply or self.exchange())

    def close(self) -> None:
        self._reply = None

    def exchange(self) -> bytes:
        method, target, headers, body = _parse_request(self._sent)
        request = {
            "method": method,
            "url": self._origin + target if target.startswith("/") else target,
            "headers": [header for header in headers if header[0] not in _BROWSERS_OWN],
            "timeoutMs": None if self._timeout is None else self._timeout * 1000,
        }
        arguments = (dumps(request), to_js(body or None))
        host.flush()
        reply = host.block_on(js.sendRequest(*arguments)) if can_block() else js.sendRequestBlocking(*arguments)
        head = loads(reply.head)
        if "error" in head:
            raise TimeoutError("timed out") if head["timedOut"] else ConnectionError(head["error"])
        self._reply = _format_reply(head, reply.body.to_bytes(), keeps_length=method == "HEAD")
        return self._reply


def _parse_request(sent: io.BytesIO) -> tuple[str, str, list[tuple[str, str]], bytes]:
    sent.seek(0)
    method, target, _ = sent.readline().decode("latin-1").split(" ")
    lines = (line.decode("latin-1").partition(":") for line in iter(lambda: sent.readline().rstrip(b"\r\n"), b""))
    headers = [(name.lower(), value.strip()) for name, _, value in lines]
    if ("transfer-encoding", "chunked") not in headers:
        return method, target, headers, sent.read()
    chunks = []
    while size := int(sent.readline(), 16):
        chunks.append(sent.read(size))
        sent.readline()
    return method, target, headers, b"".join(chunks)


def _format_reply(head: dict[str, Any], body: bytes, keeps_length: bool) -> bytes:
    length = dict(head["headers"]).get("content-length", 0) if keeps_length else len(body)
    lines = [
        f"HTTP/1.1 {head['status']} {head['reason']}",
        *(f"{name}: {value}" for name, value in head["headers"] if name not in _UNDONE),
        f"content-length: {length}",
        "connection: close",
    ]
    return "\r\n".join([*lines, "", ""]).encode("latin-1", "replace") + body
