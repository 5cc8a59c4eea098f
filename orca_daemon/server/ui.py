"""Serve the web app: its page, its files and its manifest. None is private, so none needs a token."""

import asyncio
import secrets
from pathlib import Path

from aiohttp import web

from orca_daemon.server.outlet import TLS_PIECE_BYTES

# A wheel carries the bundle. A checkout has it where `npm run build` leaves it, and counts as development.
_SOURCE = Path(__file__).parents[2] / "clients" / "web"
_DEVELOPMENT = (_SOURCE / "package.json").is_file()
_BUNDLE = _SOURCE / "dist" if _DEVELOPMENT else Path(__file__).with_name("web")
_PAGE = _BUNDLE / "index.html"

# Stated, because `mimetypes` on Windows takes whatever the registry says, and `nosniff` trusts it.
_TYPES = {
    "js": "text/javascript; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "svg": "image/svg+xml",
    "png": "image/png",
}

# The nonce is for the style elements that xterm.js makes. No script ever gets it.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types worker"
)


def add_routes(app: web.Application) -> None:
    app.router.add_get("/", _page)
    app.router.add_get("/manifest.webmanifest", _manifest)
    app.router.add_get(rf"/{{name:[a-z0-9-]+}}.{{suffix:{'|'.join(_TYPES)}}}", _file)


def missing_reason() -> str | None:
    """Say how to get the UI, if this installation has none."""
    if _PAGE.is_file():
        return None
    if _DEVELOPMENT:
        return (
            "The web UI is not built. Install Node.js 20 or later, then run `npm ci` and `npm run build` "
            "in clients/web of your checkout."
        )
    return (
        "This installation has no web UI, because Node.js was missing or npm failed when it was built. "
        "Install Node.js 20 or later, then repeat your `pip install` with `--force-reinstall "
        "--no-cache-dir` (and `-v` to see npm's output). Or install a wheel built on a machine with Node.js."
    )


def _headers(nonce: str | None = None) -> dict[str, str]:
    return {
        "Content-Security-Policy": _POLICY.format(nonce=nonce or secrets.token_urlsafe()),
        "Cache-Control": "no-cache",
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }


def _identity() -> dict[str, str]:
    """Browsers key taskbar entries and notification channels on `id`."""
    if _DEVELOPMENT:
        return {"id": "/orca-dev", "name": "Orca Dev", "icon": "icon-dev"}
    return {"id": "/orca", "name": "Orca", "icon": "icon"}


async def _page(request: web.Request) -> web.Response:
    if reason := missing_reason():
        return web.Response(status=404, text=reason, headers=_headers())
    nonce = secrets.token_urlsafe()
    template = await asyncio.to_thread(_PAGE.read_text, "utf-8")
    page = template.format(nonce=nonce, **_identity())
    return web.Response(text=page, content_type="text/html", headers=_headers(nonce))


async def _manifest(request: web.Request) -> web.Response:
    identity = _identity()
    manifest = {
        "id": identity["id"],
        "name": identity["name"],
        "description": "Terminals that keep running",
        "start_url": "./",
        "display": "standalone",
        "display_override": ["window-controls-overlay"],
        "background_color": "#101418",
        "theme_color": "#181d23",
        "icons": [
            {"src": f"{identity['icon']}.svg", "sizes": "any", "type": _TYPES["svg"]},
            {"src": f"{identity['icon']}.png", "sizes": "512x512", "purpose": "any maskable"},
        ],
    }
    return web.json_response(manifest, content_type="application/manifest+json", headers=_headers())


async def _file(request: web.Request) -> web.FileResponse:
    name, suffix = request.match_info["name"], request.match_info["suffix"]
    headers = _headers() | {"Content-Type": _TYPES[suffix]}
    return web.FileResponse(_BUNDLE / f"{name}.{suffix}", TLS_PIECE_BYTES, headers=headers)
