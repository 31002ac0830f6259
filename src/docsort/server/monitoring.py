"""Routes on how things stand: for a supervisor, for Prometheus and for the page."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docsort.archive.documents import IS_FAILED
from docsort.archive.search import outcomes
from docsort.results import Status
from docsort.server.schemas import CurrentService, gives, refusal
from docsort.service.background import fault
from docsort.service.reviews import Question
from docsort.sorter.auditing.audit import Verdict

DAYS = 30
FAILURES = 50

router, public = APIRouter(tags=["monitoring"]), APIRouter(tags=["monitoring"])
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Health:
    """Says that the service answers."""

    status: str


@dataclass(frozen=True, kw_only=True)
class Standing:
    """How things stand.

    `model` and `queue` change whenever those do. `cleared` counts what waited, and was filed unasked.
    """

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
    """The measured misfiling rate."""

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
class Day:
    """The documents that arrived on a day, by what has become of them.

    `corrected` are those of the `answered` that docsort had filed under another type.
    """

    day: date
    filed: int
    answered: int
    waiting: int
    blank: int
    failed: int
    corrected: int


@dataclass(frozen=True)
class Failure:
    """A file that could not be read."""

    name: str
    reason: str | None


@dataclass(frozen=True)
class Overview:
    """The last 30 days. `automation` is the share filed with no person, of those neither blank nor failed."""

    days: list[Day]
    automation: float | None
    audit: Audit
    failures: list[Failure]


@public.get("/health")
async def health() -> Health:
    """Answer, for a supervisor."""
    return Health("ok")


@router.get("/metrics", **gives("text/plain"))
def metrics(request: Request) -> PlainTextResponse:
    """Give the figures for Prometheus."""
    return PlainTextResponse(
        generate_latest(request.app.state.metrics.registry), media_type="text/plain; version=0.0.4"
    )


@router.get("/api/status")
def status(service: CurrentService, request: Request) -> Standing:
    """Say what waits, and what the service is doing."""
    model, kinds = service.sorter.reader.model(), _waiting(service)
    unread, undecided = service.reviews.results.work(model)
    return Standing(
        into=str(service.into),
        watch=None if service.hot is None else str(service.hot.inbox),
        types=len(service.reviews.types()),
        review=kinds[Question.REVIEW],
        unknown=kinds[Question.UNKNOWN],
        checks=kinds[Question.CHECK],
        cuts=len(service.cuts.waiting()),
        failed=service.archive.count(IS_FAILED),
        arriving=len(service.hot or ()),
        unread=len(unread),
        undecided=len(undecided),
        cleared=service.reviews.results.cleared,
        model=model.edition,
        queue=f"{model.edition} {service.reviews.queue.version()} {service.reviews.results.changes}",
        problems=service.background.problems[:5],
        sign_in=bool(request.app.state.access.token),
        max_upload=request.app.state.max_upload,
    )


@router.get("/api/overview")
def get_overview(service: CurrentService) -> Overview:
    """Say how much came in and what became of it, whether `sort` or the service filed it."""
    dates = [date.today() - timedelta(ago) for ago in reversed(range(DAYS))]
    counts, days = outcomes(service.archive, dates[0]), []
    for day in dates:
        own = {name: counts[day.isoformat(), name] for name in Day.__annotations__ if name != "day"}
        days.append(Day(day, **own | {"answered": own["answered"] + own["corrected"]}))
    total = sum(day.filed + day.answered + day.waiting for day in days)
    report = service.audit_report()
    figures = {name: value for name, value in vars(report).items() if name in Audit.__annotations__}
    return Overview(
        days,
        sum(day.filed for day in days) / total if total else None,
        Audit(**figures, tightened=report.tightening is not None),
        [Failure(each.name, each.reason) for each in service.newest_failures(FAILURES)],
    )


def _waiting(service: CurrentService) -> Counter[Question]:
    return Counter(map(service.reviews.question, service.reviews.queue.waiting().values()))


class Metrics(Collector):
    """Collects the figures for Prometheus. No label holds a user's text."""

    def __init__(self, service: CurrentService) -> None:
        self._service, self.registry, self.uploads = service, CollectorRegistry(), Counter[Status]()
        self.requests = Histogram(
            "docsort_request_seconds", "Time to answer.", ["route", "status"], registry=self.registry
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        """Yield the counters and the gauges."""
        service, waiting = self._service, _waiting(self._service)
        for name, text, counts in (
            ("classified", "Uploads that were classified.", self.uploads),
            ("sorted", "New documents that were put in the sorted folder.", service.taken),
        ):
            family = CounterMetricFamily(f"docsort_documents_{name}", text, labels=["status"])
            for each in Status:
                family.add_metric([each], counts[each])
            yield family
        queue = GaugeMetricFamily("docsort_waiting", "Documents that wait for a person.", labels=["kind"])
        for kind in Question:
            queue.add_metric([kind], waiting[kind])
        queue.add_metric(["cut"], len(service.cuts.waiting()))
        yield queue
        yield GaugeMetricFamily(
            "docsort_hot_folder_files", "Files in the hot folder.", len(service.hot or ())
        )
        yield GaugeMetricFamily(
            "docsort_problems", "Things that keep failing.", len(service.background.problems)
        )


class Observer:
    """Times each request, and keeps a fault's own words, which might quote a document, out of the log."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, and time it."""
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
