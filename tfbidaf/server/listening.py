"""Opens the server's port, and runs an application on it."""

import ipaddress
import socket
from collections.abc import Iterable

import uvicorn
from starlette.types import ASGIApp

from tfbidaf.errors import TfbidafError
from tfbidaf.server.guard import Guard, Hosts

_SHUTDOWN_SECONDS = 5


class Listener:
    """Takes the port at once, so that a clash shows before a long indexing. Port 0 is any.

    Args:
        names: Host names to answer to, besides `host` and this machine's own.
    """

    def __init__(self, host: str, port: int, names: Iterable[str] = ()) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self.socket = socket.create_server((host, port), family=family)
        except (OSError, TypeError) as error:  # The second is for a name that cannot be encoded.
            cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
            raise TfbidafError(
                f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
            ) from None
        address, port = self.socket.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        self.is_local = bound.is_loopback
        machine = socket.gethostname()
        own = [] if self.is_local else [machine, f"{machine}.local"]
        self._hosts = Hosts((host, *own, *names), any_address=not self.is_local)
        shown = "localhost" if bound.is_unspecified else f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{port}"

    def server(self, app: ASGIApp) -> uvicorn.Server:
        """Start it with `run([listener.socket])`. Requests are not logged."""
        config = uvicorn.Config(
            Guard(app, self._hosts),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        return uvicorn.Server(config)
