"""Keeps other web sites away from the server, and oversized bodies out of its memory.

A site that the user visits can send requests to loopback. Its `Origin` gives it away, unless it
points a name of its own at this machine, and then its `Host` does.
"""

import ipaddress
import re
from collections.abc import Iterable
from typing import NamedTuple

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tfbidaf.server.errors import failure

BODY_BYTES = 2**21

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"  # So no string can become markup.
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")


class Hosts(NamedTuple):
    """What the server may be called, besides `localhost` and the loopback addresses.

    Attributes:
        any_address: Whether every IP address will do. Unlike a name, none can be pointed here.
    """

    names: Iterable[str] = ()
    any_address: bool = False

    def allow(self, header: str) -> bool:
        if not (match := _HOST.fullmatch(header)):
            return False
        host = match["ipv6"] or match["name"]
        if host in ("localhost", *map(str.lower, self.names)):
            return True
        try:
            return ipaddress.ip_address(host).is_loopback or self.any_address
        except ValueError:
            return False


class Guard:
    """ASGI middleware. A body is read here in full, so its limit holds however it is sent."""

    def __init__(self, app: ASGIApp, hosts: Hosts) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if refusal := self._refusal(Headers(scope=scope)):
            return await refusal(scope, receive, send_with_headers)
        body, is_coming = bytearray(), True
        while is_coming:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")
            if len(body) > BODY_BYTES:
                return await _too_large()(scope, receive, send_with_headers)
            is_coming = message.get("more_body", False)
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_again, send_with_headers)

    def _refusal(self, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._hosts.allow(host):
            return failure(
                403,
                f"This server does not answer to the name {host!r:.80}. If it should, start it "
                "with --allow-host and that name.",
            )
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return failure(403, f"Only the server's own page may call it, not {origin!r:.80}.")
        return _too_large() if int(headers.get("content-length", 0)) > BODY_BYTES else None


def _too_large() -> Response:
    return failure(
        413,
        f"The request is over the limit of {BODY_BYTES // 2**20} MiB. Send a shorter passage, or "
        "serve the text as a file.",
    )
