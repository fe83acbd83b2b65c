"""The page, the API and the guard as one ASGI application, and how a mistake is reported."""

from http import HTTPStatus
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

import oac
from oac.errors import InputError, OacError
from oac.job import BudgetError, Job, UnknownRowError
from oac.web.api import routes
from oac.web.guard import Guard, check_token, refusal

STATIC = Path(__file__).with_name("static")
MOST_BYTES = 8 << 20

_STATUSES = {
    UnknownRowError: HTTPStatus.NOT_FOUND,
    BudgetError: HTTPStatus.CONFLICT,
    InputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    OacError: HTTPStatus.SERVICE_UNAVAILABLE,  # such as a full disk: worth trying again
}


def create_app(job: Job, *, name: str = "job", token: str | None = None) -> FastAPI:
    """The model improves only while the caller keeps the job `refitting`."""
    if token is not None:
        check_token(token)
    # FastAPI's documentation pages are left out, as they load scripts from the network.
    app = FastAPI(
        title="oac",
        version=oac.__version__,
        docs_url=None,
        redoc_url=None,
        max_body_size=MOST_BYTES,
    )
    app.include_router(routes(job, name, has_token=token is not None))
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, token=token)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.exception_handler(OacError)
    async def refuse(_: Request, error: OacError) -> Response:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return refusal(status, str(error))

    @app.exception_handler(RequestValidationError)
    async def refuse_malformed(_: Request, error: RequestValidationError) -> Response:
        faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
        return refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(faults[:3]))

    return app
