"""The review page reads and writes through these, so that no verdict depends on a Streamlit rerun."""

from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from reviewer.domain import InputError, StoreError
from reviewer.store import Store

from .diff import file_views
from .events import Envelope, save
from .tickets import Tickets
from .view import review_view

PREFIX = "/_reviewer"
_CACHED_DIFFS = 8
_QUEUE = TypeAdapter(list[Envelope])


def routes(store: Store, tickets: Tickets) -> list[BaseRoute]:
    # Highlighting is most of the cost of opening a review, and a review never changes.
    highlighted = lru_cache(_CACHED_DIFFS)(file_views)

    def review(request: Request) -> Response:
        ticket = tickets.read(request.headers.get("X-Ticket", ""))
        if ticket is None:
            return PlainTextResponse("This page belongs to another database. Reload it.", 403)
        try:
            labelled, labeller = store.get(ticket.review_id), store.labeller(ticket.name)
        except InputError as error:
            return PlainTextResponse(str(error), 404)
        except StoreError as error:
            return PlainTextResponse(str(error), 503)
        return _json(review_view(labelled, labeller, highlighted(labelled.review)))

    async def events(request: Request) -> Response:
        try:
            queue = _QUEUE.validate_json(await request.body())
            return _json(await run_in_threadpool(list, save(store, tickets, queue)))
        except (ValidationError, ClientDisconnect):
            return PlainTextResponse("The server expected a list of events.", 400)
        except StoreError as error:
            return PlainTextResponse(str(error), 503)

    return [
        Route(f"{PREFIX}/review", review),
        Route(f"{PREFIX}/events", events, methods=["POST"]),
        Mount(f"{PREFIX}/static", StaticFiles(directory=Path(__file__).parents[1] / "static")),
    ]


def _json(value: object) -> Response:
    return Response(to_json(value), media_type="application/json", headers={"Cache-Control": "no-store"})
