"""The command that lists a model's types, and points out what is wrong with its examples."""

from collections import defaultdict
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli import options, output
from docsort.cli.output import say, show
from docsort.errors import DocsortError
from docsort.names import counted
from docsort.results import Advice, Concern

if TYPE_CHECKING:
    from docsort.model import Example

SHORT_ID = 12


def types(
    examples: Annotated[bool, typer.Option("--examples", help="List each example, with its id.")] = False,
    model: options.Model = options.DEFAULT_MODEL,
    as_json: options.Json = False,
) -> None:
    """List the known types, and doubts about their examples.

    It points out examples that look mislabelled, types that look like one, and types that need more examples.
    """
    with options.existing_sorter(model) as sorter:
        described = sorter.described_types()
        known: dict[str, list[Example]] = {name: [] for name in described} | sorter.types()
        try:
            advice = sorter.advice()
        except DocsortError as error:  # The list is how a user finds the example to forget.
            say(f"The examples could not be compared. {error}")
            advice = []
    about = defaultdict[str | None, list[Advice]](list)
    for each in advice:
        about[each.type].append(each)
        if each.concern is Concern.SAME:
            about[each.other].append(each)
    for name, own in sorted(known.items()):
        if as_json:
            files = [{"id": each.id, "name": each.name} for each in own]
            record = {"type": name, "examples": len(own), "files": files, "rules": name in described}
            output.show_json(record | {"advice": [*map(asdict, about[name])]})
            continue
        show(f"{name}: {counted(len(own), 'example')}{', and rules' * (name in described)}")
        for example in own if examples else ():
            show(f"  {example.id[:SHORT_ID]}  {example.name}")
    if not as_json:
        _show_advice(advice)
    if not known:
        say("The model knows no types yet.")
    elif sorter.method != "default":
        say(f"The model uses the method {sorter.method}.")


def _show_advice(advice: list[Advice]) -> None:
    remedies = {
        Concern.MISLABELLED: "Examples to check. Correct one with `docsort learn --type NAME FILE`, or "
        "`docsort forget ID`.",
        Concern.UNREADABLE: "Examples that are left out. Remove one with `docsort forget ID`.",
        Concern.SAME: "Types to check. Merge two with `docsort rename OLD NEW`.",
        Concern.MORE: "Types that need more examples. Add some with `docsort learn --type NAME FILE...`.",
    }
    for concern, remedy in remedies.items():
        if own := [each for each in advice if each.concern is concern]:
            show()
            show(remedy)
        for each in own:
            show(f"  {each.example[:SHORT_ID]}  {each.reason}" if each.example else f"  {each.reason}")
