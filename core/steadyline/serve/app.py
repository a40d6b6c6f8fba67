"""The HTTP interface of one model."""

from importlib.metadata import version
from typing import Annotated, Any

from fastapi import FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import ConfigDict, Field, create_model
from pydantic_core import to_json
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from steadyline.access import Hosts
from steadyline.errors import SteadylineError
from steadyline.prepare.replay import reach
from steadyline.runtime.model import Model
from steadyline.serve.guard import HostGuard, TokenGuard
from steadyline.serve.rows import Scorer

MAX_ROWS = 100_000
MAX_BYTES = 64 * 1024**2
_LISTED_FAULTS = 20


def create_app(model: Model, hosts: Hosts, token: str | None = None) -> FastAPI:
    """There is no Swagger page, since it would load its scripts from the internet."""
    scorer = Scorer(model)
    row, prediction, strict = scorer.row_type(), scorer.prediction_type(), ConfigDict(extra="forbid")
    earlier: Any = Field([], max_length=MAX_ROWS, fail_fast=True, description="Earlier rows, oldest first.")
    one: Any = create_model("One", __config__=strict, row=row, history=(list[row], earlier))  # type: ignore[valid-type]
    rows = Annotated[list[row], Field(min_length=1, max_length=MAX_ROWS, fail_fast=True)]  # type: ignore[valid-type]
    many: Any = create_model("Many", __config__=strict, rows=rows)
    answer = create_model("Answer", prediction=prediction | None, notes=list[str])
    answers = create_model("Answers", predictions=list[prediction | None], notes=list[str])  # type: ignore[valid-type]
    about = _about(scorer)
    documented = [Security(HTTPBearer(auto_error=False))] if token else []  # `TokenGuard` does the checking

    app = FastAPI(title="Steadyline model", version=version("steadyline"), docs_url=None, redoc_url=None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BYTES)
    if token:
        app.add_middleware(TokenGuard, token=token, open_path="/health")
    app.add_middleware(HostGuard, hosts=hosts)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model has loaded and passed its self-test."""
        return {"status": "ok"}

    @app.get("/", dependencies=documented)
    async def describe() -> Response:
        """The model's targets and tags, how much history it reads, and a request to start from."""
        return _json(about)

    @app.post("/predict", response_model=answer, dependencies=documented)
    def predict(request: one) -> Response:
        """Score the newest row. The prediction is null where the model's preparation leaves that row out."""
        found, notes = scorer.score_last([*request.history, request.row])
        return _json({"prediction": found, "notes": notes})

    @app.post("/predict/batch", response_model=answers, dependencies=documented)
    def predict_batch(request: many) -> Response:
        """Score a stretch of rows, as `steadyline predict` scores a file."""
        found, notes = scorer.score(request.rows)
        return _json({"predictions": found, "notes": notes})

    @app.exception_handler(RequestValidationError)
    async def name_the_field(_request: Request, error: RequestValidationError) -> Response:
        faults = [{key: fault[key] for key in ("loc", "msg", "type")} for fault in error.errors()[:_LISTED_FAULTS]]
        return _json({"detail": faults}, 422)

    @app.exception_handler(SteadylineError)
    async def give_the_remedy(_request: Request, error: SteadylineError) -> Response:
        return _json({"detail": [{"loc": ["body"], "msg": str(error), "type": "data"}]}, 422)

    return app


def _json(value: object, status: int = 200) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), status, media_type="application/json")


def _about(scorer: Scorer) -> dict[str, Any]:
    model, manifest = scorer.model, scorer.model.manifest
    preparation = reach(manifest["data"]["recipe"]["steps"])
    return {
        "family": manifest["family"],
        "targets": [{"name": target["name"], "unit": target["unit"]} for target in manifest["targets"]],
        "range": manifest["level"],
        "horizon_rows": model.horizon,
        "step_seconds": manifest["data"]["step_seconds"],
        "history": {"model_rows": model.history, "raw_rows": preparation.rows, "seconds": preparation.seconds},
        "tags": [{"name": name, "unit": tag.unit, "required": tag.required} for name, tag in scorer.tags.items()],
        "example": {"row": {name: tag.example for name, tag in scorer.tags.items() if tag.required}},
        "openapi": "/openapi.json",
    }
