"""Listening, until the process is told to stop."""

import socket
from ipaddress import ip_address
from types import FrameType

import uvicorn
from fastapi import FastAPI

from docsort.errors import UsageError

_GRACE_SECONDS = 10  # For the requests that are under way.


def listen(host: str, port: int, guarded: bool) -> socket.socket:
    """Open the port. Unless a token makes it `guarded`, only loopback is allowed."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (guarded or ip_address(address[0]).is_loopback):
            raise UsageError(
                f"On {host}, other machines could read your documents. Set DOCSORT_TOKEN to a secret first."
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise UsageError(
            f"Cannot listen on {host}, port {port} ({error}). Try another --port or --host."
        ) from error
    # asyncio sets this only on sockets that it made. Without it, each small answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """Return the address for a browser."""
    host, port, *_ = listener.getsockname()
    name = socket.gethostname() if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


class _Server(uvicorn.Server):
    """Drops open connections at a second Ctrl-C. asyncio would wait for them to close."""

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Start to stop, or stop at once at a second signal."""
        super().handle_exit(sig, frame)
        if self.force_exit and self.started:
            for server in self.servers:
                server.get_loop().call_soon_threadsafe(server.abort_clients)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve the application until a signal ends it."""
    config = uvicorn.Config(
        app,
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    _Server(config).run([listener])
