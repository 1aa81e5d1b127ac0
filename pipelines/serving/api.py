"""The HTTP interface, and its OpenAPI description."""

import asyncio
from importlib import metadata
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from corpora import BondnerError
from corpora.runtime import log
from pipelines.serving.batching import Batcher, QueueFullError

MOST_TEXTS = 10_000


class Texts(Struct, forbid_unknown_fields=True):
    """Entities that score under `min_score` are left out."""

    texts: Annotated[list[str], Meta(max_length=MOST_TEXTS)]
    min_score: Annotated[float, Meta(ge=0, le=1)] | None = None


class Entity(Struct, omit_defaults=True):
    """`start` and `end` count Unicode code points. `qid` is there if a source knows it."""

    start: int
    end: int
    text: str
    label: str
    score: float
    qid: str | None = None


class Entities(Struct):
    """A list for each text, in order."""

    entities: list[list[Entity]]


class Health(Struct):
    """`types` are those that the tagger can give."""

    status: str
    types: list[str]


class Refusal(Struct):
    error: str


_REFUSALS = {
    400: "The body is not the JSON asked for.",
    413: "The body is over the size limit.",
    422: "These texts cannot be tagged.",
    503: "The queue is full; try again after `Retry-After` seconds.",
}


def make_app(batcher: Batcher, types: list[str], max_bytes: int, min_score: float) -> Starlette:
    async def entities(request: Request) -> Response:
        try:
            asked = msgspec.json.decode(await _body(request, max_bytes), type=Texts)
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise HTTPException(400, f'send JSON such as {{"texts": ["..."]}} ({error})') from None
        try:
            found = await asyncio.wrap_future(batcher.submit(asked.texts))
        except QueueFullError:
            raise HTTPException(503, "the queue is full; try again", {"Retry-After": "1"}) from None
        except BondnerError as error:
            raise HTTPException(422, str(error)) from None
        except Exception as error:  # Its message may quote the text, so only its kind is logged.
            log.error("Tagging failed with %s.", type(error).__name__)
            raise HTTPException(500, "tagging failed") from None
        least = min_score if asked.min_score is None else asked.min_score
        kept = [[Entity(**vars(e)) for e in some if e.score >= least] for some in found]
        return _json(Entities(kept))

    async def health(_: Request) -> Response:
        return _json(Health("ok", types))

    async def described(_: Request) -> Response:
        return _json(openapi())

    async def refuse(_: Request, error: Any) -> Response:
        return _json(Refusal(error.detail), error.status_code, error.headers)

    routes = [
        Route("/entities", entities, methods=["POST"]),
        Route("/health", health),
        Route("/openapi.json", described),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: refuse})


def openapi() -> dict[str, Any]:
    (texts, entities, health, refusal), schemas = msgspec.json.schema_components(
        [Texts, Entities, Health, Refusal], ref_template="#/components/schemas/{name}"
    )

    def body(description: str, schema: object) -> dict[str, object]:
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    refusals = {str(status): body(cause, refusal) for status, cause in _REFUSALS.items()}
    tagging = {
        "summary": "Find the entities in some texts",
        "requestBody": {"required": True, **body("The texts.", texts)},
        "responses": {"200": body("Their entities.", entities), **refusals},
    }
    checking = {"summary": "Check the server", "responses": {"200": body("It is ready.", health)}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "bondner", "version": metadata.version("bondner")},
        "paths": {"/entities": {"post": tagging}, "/health": {"get": checking}},
        "components": {"schemas": schemas},
    }


async def _body(request: Request, limit: int) -> bytearray:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if max(len(body), int(request.headers.get("Content-Length", 0))) > limit:
                raise HTTPException(413, f"the request is over the limit of {limit:,} bytes")
    except ClientDisconnect:
        raise HTTPException(400, "the request broke off") from None
    return body


def _json(value: object, status: int = 200, headers: Any = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")
