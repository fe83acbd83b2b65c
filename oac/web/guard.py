"""Which requests get in: the rules on hosts, origins and the token."""

import hmac
import ipaddress
import json
import re
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from oac.errors import InputError

SHORTEST_TOKEN = 16

# The page may use only its own files, and no other site may frame it or embed a reply.
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        b"require-trusted-types-for 'script'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]
_HOST = re.compile(r"(?:\[(?P<six>[^]]+)\]|(?P<other>[^:]+))(?::\d+)?")


def is_loopback(host: str) -> bool:
    """Judged by the name alone: whoever runs a domain can point it at 127.0.0.1."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_token(token: str) -> None:
    if not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
        raise InputError(
            f"a token needs at least {SHORTEST_TOKEN} characters, all ASCII and none a space"
        )


def refusal(status: int, detail: str) -> Response:
    headers = {"www-authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else None
    return Response(json.dumps({"detail": detail}), status, headers, "application/json")


class Guard:
    """Middleware. With no token, it admits only this machine; with one, whoever bears it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        return await (self._refusal(scope) or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        # The page's own files hold no data, and must load for it to ask for the token.
        is_page = scope["path"] == "/" or scope["path"].startswith("/static/")
        if self._token is None and not _is_local(scope, headers):
            return refusal(HTTPStatus.FORBIDDEN, "with no token, only localhost is served")
        if not is_page and _is_from_another_site(headers):
            return refusal(HTTPStatus.FORBIDDEN, "requests from other sites are refused")
        if not is_page and self._token and not _bears(headers, self._token):
            return refusal(HTTPStatus.UNAUTHORIZED, "send the header Authorization: Bearer TOKEN")
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if scope["method"] == "POST" and media_type != "application/json":
            return refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send Content-Type: application/json")
        return None


def _is_local(scope: Scope, headers: Headers) -> bool:
    host = _HOST.fullmatch(headers.get("host", ""))
    is_relayed = "forwarded" in headers or "x-forwarded-for" in headers
    peer = scope.get("client") or ("localhost",)  # a Unix socket has no address
    if host is None or is_relayed:
        return False
    return is_loopback(host["six"] or host["other"]) and is_loopback(peer[0])


def _is_from_another_site(headers: Headers) -> bool:
    host = headers.get("host", "")
    own = (None, f"http://{host}", f"https://{host}")
    site = headers.get("sec-fetch-site", "none")
    return headers.get("origin") not in own or site not in ("same-origin", "none")


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())
