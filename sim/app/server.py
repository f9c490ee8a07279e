"""Serve the page on the loopback address. Only that page may speak to the server, and it may speak to nothing else."""

import os
import socket
import webbrowser
from contextlib import suppress
from importlib.resources import files
from typing import Any

import uvicorn
from jinja2 import UndefinedError
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from sim.errors import InputError
from sim.render.wording import sentence
from sim.study import load
from sim.study.files import MEGABYTE, files_closed
from sim.study.paths import Table

from . import answers, questions, takeaways
from .desk import Desk
from .jobs import streamed
from .opening import desk_of
from .page import edited

LOOPBACK = "127.0.0.1"
_FIRST_EXAMPLE = "rifts-bandits"
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}
_WORK = {
    "answer": answers.answer,
    "goal": questions.search,
    "story": questions.story,
    "study": takeaways.study_file,
    "numbers": takeaways.numbers,
    "post": takeaways.post,
    "page": takeaways.web_page,
}


class Asked(BaseModel):
    """The body of a request. With no link it is about the study that the server was started on."""

    link: str = ""
    edit: str | None = None
    path: tuple[str, ...] = ()
    value: Any = None
    is_narrow: bool = False


async def _own_page_only(request: Request, respond: RequestResponseEndpoint) -> Response:
    """Another site can point its own name at this address, or have a browser post here. Both are refused."""
    host, length = request.headers.get("host", ""), request.headers.get("content-length", "")
    is_ours = host.partition(":")[0] in (LOOPBACK, "localhost")
    if not is_ours or request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("Woundlab answers only its own page, on this computer.", 403)
    if request.method == "POST" and request.headers.get("content-type") != "application/json":
        return PlainTextResponse("Woundlab takes only JSON.", 415)  # which no other site can send unasked
    if request.method == "POST" and not (length.isdecimal() and int(length) <= 16 * MEGABYTE):
        return PlainTextResponse("That is too big for this page.", 413)
    response = await respond(request)
    response.headers.update(_HEADERS)
    return response


def application(first_link: str) -> BaseHTTPMiddleware:
    def form_for(asked: Asked) -> Table:
        with files_closed():
            desk = Desk.of_link(asked.link or first_link)
            try:
                return edited(desk, asked.edit, asked.path, asked.value)
            except InputError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError, UndefinedError) as error:
                raise InputError("this link does not hold a study that the page can show") from error

    async def edit(request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(form_for, Asked.model_validate_json(await request.body())))

    async def work(request: Request) -> Response:
        asked = Asked.model_validate_json(await request.body())
        desk = Desk.of_link(asked.link).model_copy(update={"is_narrow": asked.is_narrow})
        return StreamingResponse(streamed(_WORK[request.url.path[1:]], desk), media_type="application/x-ndjson")

    def refuse(request: Request, error: Exception) -> Response:
        return PlainTextResponse(sentence(str(error)) if isinstance(error, InputError) else "Not understood.", 400)

    routes = [
        Route("/edit", edit, methods=["POST"]),
        *(Route(f"/{name}", work, methods=["POST"]) for name in _WORK),
        Mount("/", StaticFiles(directory=str(files(__package__) / "static"), html=True)),
    ]
    app = Starlette(routes=routes, exception_handlers={InputError: refuse, ValidationError: refuse})
    return BaseHTTPMiddleware(app, _own_page_only)


def serve(study: str | None, port: int, opens_browser: bool) -> None:
    """Run until interrupted. Port 0 is any that is free."""
    app = application(desk_of(load(study or _FIRST_EXAMPLE)).link())
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        advice = f"If Woundlab is running already, open http://{LOOPBACK}:{port}/. If not, give another --port"
        raise InputError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}. {advice}") from None
    address = "http://{}:{}/".format(*listener.getsockname())
    print(f"Woundlab is at {address}\nLeave this window open while you use it. Ctrl+C stops it.", flush=True)
    if opens_browser:
        webbrowser.open(address)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
