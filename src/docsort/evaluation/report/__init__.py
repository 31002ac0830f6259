"""An evaluation as one HTML page, which runs no script and loads nothing."""

import base64
from collections.abc import Mapping
from contextlib import closing

import jinja2

from docsort.evaluation.comparison import Evaluation
from docsort.evaluation.report import figures
from docsort.evaluation.scores import headline, served_best
from docsort.ocr import engine
from docsort.reading import limits
from docsort.reading.sources import as_input
from docsort.sorter import jobs as work
from docsort.workers.pool import Pool


def render(
    done: Mapping[str, Evaluation], title: str, protocol: str, ocr: str | None = None, jobs: int | None = None
) -> str:
    """Return the HTML report on each method's evaluation.

    It reads the files of the worst mistakes again, for their thumbnails.
    """
    scores = {name: each.scores for name, each in done.items()}
    mistakes = {name: figures.worst_mistakes(each.outcomes) for name, each in done.items()}
    files = sorted(
        {file for own in mistakes.values() for each in own for file in (each.worst.file, each.sample) if file}
    )
    with closing(Pool(jobs)) as pool:
        state = engine.canonical(ocr or engine.DEFAULT)
        pictures = list(pool.map(work.thumbnail_of, state, map(as_input, files), seconds=limits.MAX_SECONDS))
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["percent"] = "{:.1%}".format
    return pages.get_template("page.html").render(
        title=title,
        protocol=protocol,
        scores=scores,
        headline=headline(next(iter(scores.values()))),
        best=served_best(scores),
        chart=figures.Chart({name: each.outcomes for name, each in done.items()}),
        confusions={name: figures.confusion(each.outcomes) for name, each in done.items()},
        mistakes=mistakes,
        failures=next(iter(done.values())).failures,
        pictures={
            file: base64.b64encode(picture).decode()
            for file, picture in zip(files, pictures, strict=True)
            if isinstance(picture, bytes)
        },
    )
