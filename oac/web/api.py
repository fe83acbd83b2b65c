"""The HTTP API: each route is one call on the job."""

import io
import tempfile
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Response
from fastapi.security import HTTPBearer

from oac.job import Job
from oac.job.columns import check_columns
from oac.job.records import Label, Offer, Prediction, Question, Status, Told
from oac.job.sheets import write_answers
from oac.web import bodies

Limit = Annotated[int, Query(ge=1, le=1000)]
Labeller = Annotated[str | None, Query(description="Only this labeller's; else everybody's.")]


def routes(job: Job, name: str, *, has_token: bool) -> APIRouter:
    async def check_job(
        oac_job: Annotated[
            str | None, Header(description="Refuse the request unless the job has this `uid`.")
        ] = None,
    ) -> None:
        if oac_job not in (None, job.settings.uid):
            raise HTTPException(HTTPStatus.PRECONDITION_FAILED, "another job is now served here")

    # The guard checks the token; HTTPBearer only tells OpenAPI of it.
    bearer = [Depends(HTTPBearer(auto_error=False))] if has_token else []
    router = APIRouter(
        prefix="/api",
        dependencies=[Depends(check_job), *bearer],
        responses={"4XX": {"model": bodies.Refusal}, "5XX": {"model": bodies.Refusal}},
        generate_unique_id_function=lambda route: route.name,
    )
    _add_labelling(router, job)
    _add_looking(router, job, name)
    _add_downloads(router, job)
    return router


def _add_labelling(router: APIRouter, job: Job) -> None:
    @router.post("/ask")
    def ask(body: bodies.Ask) -> list[Question]:
        """The rows most worth a label, which nobody else gets. It never waits for a refit."""
        return job.ask(
            body.n,
            labeller=body.labeller,
            key=body.key,
            refit=False,
            expire_after=body.expire_after,
        )

    @router.post("/ask-for")
    def ask_for(body: bodies.OneRow) -> Question:
        """Reserve a row of your choice, such as a search hit."""
        question = job.ask_for(body.id, labeller=body.labeller)
        if question.state == "pending" and question.labeller != body.labeller:
            holder = question.labeller or "somebody else"
            raise HTTPException(HTTPStatus.CONFLICT, f"row {question.id} is open with {holder}")
        return question

    @router.post("/tell")
    def tell(body: bodies.Tell) -> Told:
        """Answer or correct rows, all or none. They are on disk before the reply."""
        pairs = [(answer.id, answer.label) for answer in body.answers]
        return job.tell_many(pairs, labeller=body.labeller)

    @router.post("/skip", status_code=HTTPStatus.NO_CONTENT)
    def skip(body: bodies.OneRow) -> None:
        """Never ask about this row again; the budget gets it back."""
        job.skip(body.id, labeller=body.labeller)

    @router.post("/release", status_code=HTTPStatus.NO_CONTENT)
    def release(body: bodies.Release) -> None:
        """Give unanswered rows back, for somebody else."""
        job.release(body.ids, labeller=body.labeller)

    @router.post("/undo")
    def undo(body: bodies.Undo) -> Question | None:
        """Take back the labeller's last answer, correction or skip."""
        return job.undo(labeller=body.labeller, key=body.key)

    @router.post("/classes")
    def add_class(body: bodies.NewClass) -> list[Label]:
        """Add a class, and list them all."""
        job.add_class(body.label)
        return job.classes

    @router.post("/offer")
    def offer(body: bodies.Offering) -> Offer:
        """Add rows from a live stream. Those worth a label come back as open questions."""
        check_columns(body.rows, job.settings)
        return job.offer(body.rows, labeller=body.labeller, key=body.key, ask_rate=body.ask_rate)


def _add_looking(router: APIRouter, job: Job, name: str) -> None:
    @router.post("/predict")
    def predict(body: bodies.Predict) -> list[Prediction]:
        """Labels and probabilities from the latest model. The rows are not kept."""
        return job.predict(body.rows)

    @router.get("/job")
    def about() -> bodies.About:
        """The job's columns, classes and other settings."""
        return bodies.About(name=name, settings=job.settings, classes=job.classes)

    @router.get("/status")
    def status() -> Status:
        """The budget, the class counts, the error with its interval, and whether to stop."""
        return job.status()

    @router.get("/pending")
    def pending(labeller: Labeller = None) -> list[Question]:
        """The open questions."""
        return job.pending(labeller=labeller)

    @router.get("/history")
    def history(
        labeller: Labeller = None,
        limit: Limit = 50,
        offset: Annotated[int, Query(ge=0, le=1 << 40)] = 0,
    ) -> list[Question]:
        """The answered rows, newest first."""
        return job.history(labeller=labeller, limit=limit, offset=offset)

    @router.get("/search")
    def search(
        text: Annotated[str, Query(min_length=1, max_length=bodies.LONGEST_NAME)], limit: Limit = 20
    ) -> list[Question]:
        """Rows that hold all these words. It costs no budget."""
        return job.search(text, limit=limit)

    @router.get("/doubted")
    def doubted(limit: Limit = 20) -> list[Question]:
        """The answers that the model disputes; `confidence` is that the label is wrong."""
        return job.doubted(limit)


def _add_downloads(router: APIRouter, job: Job) -> None:
    def file_of(media_type: str) -> dict[str, Any]:
        return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}

    @router.get("/labels.csv", **file_of("text/csv"))
    def labels() -> Response:
        """The answered rows, as from `oac export`."""
        sheet = io.StringIO(newline="")
        write_answers(job, sheet)
        return Response(sheet.getvalue(), media_type="text/csv")

    @router.get("/model", **file_of("application/octet-stream"))
    def model() -> Response:
        """A predictor for `oac predict` and `oac.load`; it holds no rows."""
        with tempfile.TemporaryDirectory() as folder:
            job.export(Path(folder, "model"))
            return Response(Path(folder, "model").read_bytes(), 200, {}, "application/octet-stream")
