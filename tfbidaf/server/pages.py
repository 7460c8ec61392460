"""The routes of the two pages and their files, which are all in `static/`."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

# Not `mimetypes`: on Windows it may call a script plain text, which browsers then refuse to run.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    folder = Path(__file__).with_name("static")
    files = {path.name: path for path in folder.iterdir() if path.suffix in _TYPES}

    @router.get("/static/{name}")
    def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=_TYPES[files[name].suffix])

    @router.api_route("/", methods=["GET", "HEAD"])
    def page() -> Response:
        return static("index.html")

    @router.get("/docs")
    def docs() -> Response:
        return static("docs.html")

    return router
