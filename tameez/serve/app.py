"""The routes."""

import asyncio
import json
from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Request, Response, Security
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field, ValidationError

from tameez.dumps.writers.values import whole_characters
from tameez.pipeline.detoxifier import Detoxifier
from tameez.pipeline.result import Result
from tameez.review.rendering import render_page
from tameez.serve.comments import AnalyzeCommentRequest, AnalyzeCommentResponse
from tameez.serve.discovery import ANALYZE, BATCH, discovery_document
from tameez.serve.errors import ErrorReply, Refusal, bad_body, bad_field, explain_errors, json_reply
from tameez.serve.gate import Gate
from tameez.serve.keys import check_key, keys_in
from tameez.serve.multipart import Call, batch_reply, read_calls
from tameez.serve.perspective import Analyzer
from tameez.serve.settings import Settings
from tameez.serve.workers import Workers


class Texts(BaseModel):
    texts: Annotated[list[str | None], Field(fail_fast=True, examples=[["That is a stupid idea."]])]


class Results(BaseModel):
    """One for each text, in order."""

    results: list[Result]


def create_app(detoxifier: Detoxifier, settings: Settings, log: Callable[[str], None]) -> FastAPI:
    app = FastAPI(
        title="tameez",
        version=version("tameez"),
        # These two viewers load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        # Traces would carry addresses, and error messages that quote a post.
        telemetry={"tracing": False, "logs": False},
    )
    app.add_middleware(Gate, settings=settings, log=log)
    explain_errors(app)
    app.include_router(_model_routes(detoxifier, settings))
    thresholds = detoxifier.describe()["thresholds"]
    page = render_page("tameez.serve", "try", thresholds=thresholds, needs_key=settings.api_key is not None)

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """Answers at once, however busy the models are."""
        return {"status": "ok", "version": app.version, "thresholds": thresholds}

    @app.get("/", include_in_schema=False)
    async def try_it() -> Response:
        return HTMLResponse(page)

    @app.get("/$discovery/rest", include_in_schema=False)
    async def discovery(request: Request) -> Response:
        return json_reply(discovery_document(str(request.base_url)))

    return app


def _model_routes(detoxifier: Detoxifier, settings: Settings) -> APIRouter:
    workers, analyzer = Workers(settings.threads, settings.max_queue), Analyzer(detoxifier)
    routes = APIRouter(
        responses={code: {"model": ErrorReply} for code in ("4XX", "5XX")},
        # This only tells OpenAPI of the key. The gate checks it, before the body is read.
        dependencies=[Security(HTTPBearer(auto_error=False))] if settings.api_key else [],
    )

    async def results(body: Texts, work: Callable[[list[str]], Iterable[Result]], *left_out: str) -> Response:
        if len(body.texts) > settings.max_texts:
            raise Refusal(
                413, f"There are {len(body.texts):,} texts. Send at most {settings.max_texts:,} at a time."
            )
        found = await workers.map(work, [whole_characters(text or "") for text in body.texts])
        records = []
        for at, (text, result) in enumerate(zip(body.texts, found, strict=True)):
            record = result.to_dict() | {"id": str(at), "text": None if text is None else result.text}
            records.append({name: value for name, value in record.items() if name not in left_out})
        return json_reply({"results": records})

    @routes.post("/v1/detox", response_model=Results)
    async def detox(body: Texts) -> Response:
        """Find abuse in posts, rewrite what can be said civilly, and withhold the rest."""
        return await results(body, detoxifier.detox_many)

    @routes.post("/v1/classify", response_model=Results)
    async def classify(body: Texts) -> Response:
        """Score and flag posts. The records have no `output` and no `edits`."""
        return await results(body, detoxifier.classify_many, "output", "edits")

    @routes.post(f"/{ANALYZE}", response_model=AnalyzeCommentResponse)
    async def analyze_comment(body: AnalyzeCommentRequest) -> Response:
        """Perspective's format, with tameez's scores. Thresholds tuned on Perspective do not carry over."""
        text = whole_characters(body.comment.text)
        [response] = await workers.map(lambda _: [analyzer.analyze(body, text)], [text])
        return json_reply(response.model_dump(by_alias=True, exclude_none=True))

    @routes.post(f"/{BATCH}", include_in_schema=False)
    async def batch(request: Request) -> Response:
        content_type = request.headers.get("content-type", "")
        calls = await asyncio.to_thread(read_calls, content_type, await request.body())
        shared_keys = keys_in(request.headers, request.query_params)
        for call in calls:
            check_key(settings.api_key, shared_keys + keys_in(call.headers, call.query))
        replies = []
        for call in calls:
            try:
                replies.append((call, await analyze_comment(_comment_request(call))))
            except Refusal as refusal:
                replies.append((call, refusal.reply()))
        return batch_reply(replies)

    return routes


def _comment_request(call: Call) -> AnalyzeCommentRequest:
    if (call.method, call.path) != ("POST", f"/{ANALYZE}"):
        raise Refusal(404, f"A batch can only hold calls of POST /{ANALYZE}.")
    try:
        return AnalyzeCommentRequest.model_validate(json.loads(call.body))
    except ValidationError as error:
        fault = error.errors()[0]
        raise bad_field(fault["loc"], fault["msg"]) from None
    except (ValueError, RecursionError):
        raise bad_body("The body is not JSON in UTF-8") from None
