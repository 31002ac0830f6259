"""Routes on how things stand: for a supervisor, for Prometheus and for the page."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docsort.results import Status
from docsort.server.schemas import Room, gives, refusal
from docsort.sorter.auditing.audit import Verdict
from docsort.workflows.mailroom import overview
from docsort.workflows.mailroom.chores import fault
from docsort.workflows.mailroom.queue import Kind, State

router, public = APIRouter(tags=["monitoring"]), APIRouter(tags=["monitoring"])
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Health:
    status: str


@dataclass(frozen=True, kw_only=True)
class Standing:
    """`model` and `queue` change whenever those do. `cleared` counts what waited, and was filed unasked."""

    into: str
    watch: str | None
    types: int
    review: int
    unknown: int
    checks: int
    cuts: int
    failed: int
    arriving: int
    unread: int
    undecided: int
    cleared: int
    model: str
    queue: str
    problems: list[str]
    sign_in: bool
    max_upload: int


@dataclass(frozen=True)
class Audit:
    verdict: Verdict
    tolerance: float
    checked: int
    wrong: int
    rate: float | None
    lower: float
    upper: float
    needed: int
    tightened: bool


@dataclass(frozen=True)
class Overview:
    days: list[overview.Day]
    automation: float | None
    audit: Audit
    failures: list[overview.Failure]


@public.get("/health")
async def health() -> Health:
    return Health("ok")


@router.get("/metrics", **gives("text/plain"))
def metrics(request: Request) -> PlainTextResponse:
    return PlainTextResponse(
        generate_latest(request.app.state.metrics.registry), media_type="text/plain; version=0.0.4"
    )


@router.get("/api/status")
def status(room: Room, request: Request) -> Standing:
    model, kinds = room.sorter.studies.model(), _waiting(room)
    return Standing(
        into=str(room.into),
        watch=None if room.hot is None else str(room.hot.inbox),
        types=len(room.catalogue.types()),
        review=kinds[Kind.REVIEW],
        unknown=kinds[Kind.UNKNOWN],
        checks=kinds[Kind.CHECK],
        cuts=len(room.strips.waiting),
        failed=len(room.failures),
        arriving=len(room.hot or ()),
        unread=len(room.clerk.unread()),
        undecided=len(room.clerk.undecided(model)),
        cleared=room.clerk.cleared,
        model=model.edition,
        queue=f"{model.edition} {room.queue.changes}",
        problems=room.chores.problems[:5],
        sign_in=bool(request.app.state.access.token),
        max_upload=request.app.state.max_upload,
    )


@router.get("/api/overview")
def get_overview(room: Room) -> Overview:
    days, report = overview.recent_days(room.into, room.queue.versions()), room.sorter.audit.report()
    figures = {name: value for name, value in vars(report).items() if name in Audit.__annotations__}
    audit = Audit(**figures, tightened=report.tightening is not None)
    return Overview(days, overview.automation(days), audit, overview.newest_failures(room.failures))


def _waiting(room: Room) -> Counter[Kind]:
    return Counter(item.kind for item in room.queue.items(State.WAITING))


class Metrics(Collector):
    """No label holds a user's text."""

    def __init__(self, room: Room) -> None:
        self._room, self.registry, self.uploads = room, CollectorRegistry(), Counter[Status]()
        self.requests = Histogram(
            "docsort_request_seconds", "Time to answer.", ["route", "status"], registry=self.registry
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        room, waiting = self._room, _waiting(self._room)
        for name, text, counts in (
            ("classified", "Uploads that were classified.", self.uploads),
            ("sorted", "New documents that were put in the sorted folder.", room.taken),
        ):
            family = CounterMetricFamily(f"docsort_documents_{name}", text, labels=["status"])
            for each in Status:
                family.add_metric([each], counts[each])
            yield family
        queue = GaugeMetricFamily("docsort_waiting", "Documents that wait for a person.", labels=["kind"])
        for kind in Kind:
            queue.add_metric([kind], waiting[kind])
        queue.add_metric(["cut"], len(room.strips.waiting))
        yield queue
        yield GaugeMetricFamily("docsort_hot_folder_files", "Files in the hot folder.", len(room.hot or ()))
        yield GaugeMetricFamily("docsort_problems", "Things that keep failing.", len(room.chores.problems))


class Observer:
    """Times each request, and keeps a fault's own words, which might quote a document, out of the log."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = time.perf_counter(), 0

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception as error:
            log.error("%s", fault(error))
            if not status:
                await refusal(500, fault(error))(scope, receive, noting)
        route = getattr(scope.get("route"), "name", "other")
        return self._metrics.requests.labels(route, status).observe(time.perf_counter() - began)
