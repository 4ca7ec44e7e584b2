"""The explorer's server."""

import logging
import socket
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from fastvec._base.extras import require
from fastvec._base.logs import levels_restored
from fastvec._base.settings import Whole, yes_or_no
from fastvec._base.threads import ThreadPool
from fastvec.errors import FastvecError
from fastvec.formats.streams import file_error
from fastvec.text.tokenizers import printable
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.vector_index import VectorIndex
from fastvec.viz._answers import Answer, Answers

logger = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": ("index.html", "text/html"),
    "/explorer.js": ("explorer.js", "text/javascript"),
    "/explorer.css": ("explorer.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def explore(wv: KeyedVectors | VectorIndex, *, port: int = 0, browser: bool = True) -> None:
    """Serve a page of neighbours, analogies and a map, to this computer only, until Ctrl-C.

    Port 0 takes any that is free. The address is logged, and opened if `browser` is set.
    """
    app, port = application(wv), Whole(0, 65535)("port", port)
    uvicorn, browser = require("uvicorn"), yes_or_no("browser", browser)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise file_error("listen on", f"port {port}", error) from error
    with listener, levels_restored("uvicorn.error", "uvicorn.access", "uvicorn.asgi"):
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        logger.warning("exploring at %s; Ctrl-C stops", address)
        # Its defaults would close every log handler of the process, and may set its event loops.
        config = uvicorn.Config(app, log_config=None, log_level="warning", loop="asyncio")
        _serve(uvicorn.Server(config), listener, address if browser else None)


def _serve(server: Any, listener: socket.socket, address: str | None) -> None:
    """On a thread, since a notebook's own already runs an event loop."""
    import webbrowser

    with ThreadPool(1, "fastvec-explore") as pool:
        running = pool.submit(server.run, [listener])
        try:
            if address:
                webbrowser.open(address)
            while not wait([running], 0.1).done:
                pass
        except KeyboardInterrupt:
            pass
        finally:
            server.should_exit = True
    with suppress(CancelledError):  # Ctrl-C came before it started
        running.result()


def application(wv: KeyedVectors | VectorIndex) -> Any:
    answers = Answers(wv)
    require("starlette")
    from starlette import applications, middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.requests import Request
    from starlette.responses import JSONResponse, Response
    from starlette.routing import Route

    def page(request: Request) -> Response:
        name, media_type = _FILES[request.url.path]
        return Response((_PAGE / name).read_bytes(), headers=_HEADERS, media_type=media_type)

    def question(answer: Callable[..., Answer], *names: str) -> Route:
        def respond(request: Request) -> Response:
            try:
                result = answer(*(request.query_params.get(name, "") for name in names))
            except FastvecError as error:
                result = {"error": printable(error)}
            return JSONResponse(result, headers=_HEADERS)

        return Route(f"/api/{answer.__name__}", respond)

    routes = [
        *(Route(path, page) for path in _FILES),
        question(answers.overview),
        question(answers.complete, "text"),
        question(answers.neighbours, "text", "row"),
        question(answers.analogy, "a", "b", "c"),
    ]
    # Otherwise another site could read the vectors, by pointing its own name at this computer.
    hosts = middleware.Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"])
    return applications.Starlette(routes=routes, middleware=[hosts])
