"""The explorer's server."""

import inspect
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
from fastvec.errors import FastvecError, SettingError
from fastvec.formats.streams import file_error
from fastvec.models.base import Model
from fastvec.text.tokenizers import printable
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.vector_index import VectorIndex, vectors_of
from fastvec.viz._answers import Answer, Answers
from fastvec.viz._document_answers import DocumentAnswers

logger = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_PAGE = Path(__file__).with_name("page")
_SCRIPTS = "explorer.js", "common.js", "words.js", "documents.js"
_FILES = {
    "/": ("index.html", "text/html"),
    "/explorer.css": ("explorer.css", "text/css"),
    **{f"/{name}": (name, "text/javascript") for name in _SCRIPTS},
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def explore(
    wv: KeyedVectors | VectorIndex | Model[Any],
    *,
    port: int = 0,
    browser: bool = True,
    corpus: Any = None,
) -> None:
    """Serve a web page for browsing a model's words, documents and topics, until Ctrl-C.

    Only this computer can reach the page.

    Args:
        wv: Word vectors, a `VectorIndex` or a trained model. The page has a view for each thing
            that it holds.
        port: The port to listen on, or 0 for any free one. The address is logged.
        browser: Whether to open the page in a browser.
        corpus: The texts of the model's documents, in the order of training. Give a file with one
            on each line, a list, a Series or a `Corpus`. Tagged documents need a dict of tags to
            texts.

    Raises:
        SettingError: If there is nothing to show, or the corpus does not match the documents.
        FileError: If the port is taken.
        MissingExtraError: If the `explore` extra is not installed.
    """
    app, port = application(wv, corpus), Whole(0, 65535)("port", port)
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


def _questions(shown: Any, corpus: Any) -> list[Callable[..., Answer]]:
    """Each is a route, named as it is, with its arguments as the query's."""
    is_model = isinstance(shown, Model)
    has_documents = is_model and hasattr(type(shown), "search")
    if corpus is not None and not has_documents:
        raise SettingError("corpus is for a model that searches documents, such as LSI or Doc2Vec")
    questions: list[Callable[..., Answer]] = []
    views, facts = [], dict[str, Any]()
    if has_documents:
        documents = DocumentAnswers(shown, corpus)
        views += ["topics"] * documents.has_topics + ["documents"]
        facts |= {"documents": len(documents.keys), "texts": documents.has_texts}
        questions += [documents.search, documents.document, documents.topics, documents.topic]
    if not has_documents or hasattr(type(shown), "wv"):
        vectors = shown.wv if is_model and hasattr(type(shown), "wv") else shown
        words, wv = Answers(vectors), vectors_of(vectors)
        views.append("words")
        facts |= {"keys": len(wv), "size": wv.vector_size}
        questions += [words.overview, words.complete, words.neighbours, words.analogy]

    def contents() -> Answer:
        return {"views": views, "model": type(shown).__name__ if is_model else None, **facts}

    return [contents, *questions]


def application(shown: Any, corpus: Any = None) -> Any:
    questions = _questions(shown, corpus)
    require("starlette")
    from starlette import applications, middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.requests import Request
    from starlette.responses import JSONResponse, Response
    from starlette.routing import Route

    def page(request: Request) -> Response:
        name, media_type = _FILES[request.url.path]
        return Response((_PAGE / name).read_bytes(), headers=_HEADERS, media_type=media_type)

    def question(answer: Callable[..., Answer]) -> Route:
        names = list(inspect.signature(answer).parameters)

        def respond(request: Request) -> Response:
            try:
                result = answer(*(request.query_params.get(name, "") for name in names))
            except FastvecError as error:
                result = {"error": printable(error)}
            return JSONResponse(result, headers=_HEADERS)

        return Route(f"/api/{answer.__name__}", respond)

    routes = [*(Route(path, page) for path in _FILES), *map(question, questions)]
    # Otherwise another site could read the vectors, by pointing its own name at this computer.
    hosts = middleware.Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"])
    return applications.Starlette(routes=routes, middleware=[hosts])
