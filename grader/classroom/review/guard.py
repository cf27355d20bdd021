"""Who may use the page: whoever has its address, from this machine, and from no other site."""

import secrets
from typing import BinaryIO

from flask import Flask, Response, abort, request, send_file

LOOPBACK = "127.0.0.1"

SAFE_HEADERS = {
    # Should a student's text ever get past escaping, it can neither run nor send anything.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
        "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'; "
        "form-action 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # the address holds the token, and essays hold links
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: Flask, token: str) -> None:
    """Make the app refuse other sites, and any request whose path doesn't start with the token.

    The token is not a cookie, which would go to every other port of this machine too.
    """
    # Another site can point its own name at the loopback address.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]

    @app.before_request
    def refuse_strangers() -> None:
        given = request.path.split("/")[1]
        if not secrets.compare_digest(given.encode(), token.encode()):
            abort(403, "Open the whole address that `grade review` printed.")
        if is_from_another_site():
            abort(403, "Requests from other sites are refused. Paste the address into the browser.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(SAFE_HEADERS)
        return response


def as_download(name: str, content: BinaryIO) -> Response:
    """Send a student's file as a download. Shown as a page, it could act as whoever opened it."""
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=name)


def is_from_another_site(*own_origins: str) -> bool:
    """Return whether the browser says that another site made this request.

    It says "none" of an address that was typed. Behind a proxy, the site has further origins.
    """
    if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
        return True
    return request.origin not in (None, request.host_url.rstrip("/"), *own_origins)
