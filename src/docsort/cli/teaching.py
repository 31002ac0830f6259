"""Commands that change the model: learn, forget, rename and rebuild."""

import shlex
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docsort.cli import options, output
from docsort.cli.output import say
from docsort.errors import DocumentError, UsageError
from docsort.names import composed, counted, folder_name, type_name

if TYPE_CHECKING:
    from docsort.model import Example


def learn(
    paths: options.Paths,
    type: Annotated[
        str | None,
        typer.Option("--type", metavar="NAME", help="Teach or correct all the files as this type."),
    ] = None,
    model: options.Model = options.DEFAULT_MODEL,
    ocr: options.Ocr = None,
    method: options.Method = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Learn from a folder with a subfolder for each type.

    Five examples of a type are enough. Learning adds to the model, and repeating it changes nothing.
    In a folder that `sort` has filled, only the files that you moved or added are learned.
    """
    from docsort.api import Plan, Sorter
    from docsort.reading.files import find_files

    sorter = Sorter(model, jobs=jobs, ocr=ocr, method=method, cluster=cluster)
    if type is not None:
        plans = [Plan([(type_name(type), file) for file in find_files(paths, [model])])]
        if not plans[0].examples:
            raise UsageError("No files were found to learn from. Check the path.")
    elif any(path.is_file() for path in paths):
        raise UsageError("Say which type these files are, with --type NAME.")
    else:
        plans = [sorter.plan(path, dry_run=False) for path in paths]
    for note in (note for plan in plans for note in plan.notes):
        say(note)
    changes, total = Counter[str](), sum(len(plan.examples) for plan in plans)
    with sorter, output.progress("Learning") as advance:
        for learned in sorter.learn_plans(plans):
            if as_json:
                output.show_json(asdict(learned))
            if learned.error:
                say(f"{learned.path}: {learned.error}")
            elif learned.change == "moved":
                say(f"{learned.path}: was known under another type, and is now {learned.type}.")
            elif learned.change == "removed":
                say(f"{learned.path}: was set aside, and is no longer an example of {learned.type}.")
            changes[learned.change or "failed"] += 1
            advance(changes.total(), total)
    if not changes:
        say("Nothing new to learn. Move files to the folders of their types, and run this again.")
        return
    known = sorter.types()
    say(
        f"{', '.join(f'{count} {change}' for change, count in changes.items())}. "
        f"{model} has {counted(sum(map(len, known.values())), 'example')} of {counted(len(known), 'type')}"
        + (f", and uses the method {sorter.method}." if method or sorter.method != "default" else ".")
    )
    if changes["failed"]:
        raise typer.Exit(1)


def forget(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="A type; or an example, by its file, name or id.")
    ],
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Remove a type or an example.

    The model's copy of its file, and its text in the model and in the archive, leave the disk.
    Your own files are not touched.
    """
    sorter = options.existing_sorter(model)
    known, described = sorter.types(), sorter.described_types()
    for name in set(names).intersection(described).difference(known):
        raise UsageError(f"{name}: has no examples. Remove it from {model / 'rules.toml'}.")
    # All are looked up first, so that one mistake removes nothing.
    for found in dict.fromkeys([_look_up(name, known) for name in names]):
        if isinstance(found, str):
            say(f"Forgot {found} and its {counted(sorter.forget(found), 'example')}.")
            if found in described:
                say(f"{model / 'rules.toml'} still describes it, so it is still filed by its rules.")
        elif sorter.forget_example(found):
            say(f"Forgot {found.name}, an example of {found.type}.")


def _look_up(name: str, known: dict[str, list[Example]]) -> str | Example:
    from docsort.reading.sources import as_input

    if (type := composed(name)) in known:
        return type
    examples = [example for own in known.values() for example in own]
    if Path(name).is_file():
        try:
            id = as_input(name).content_hash()
        except DocumentError as error:
            raise UsageError(f"{name}: {error}") from error
        found = [each for each in examples if each.id == id]
    else:
        found = [
            each for each in examples if each.name == name or (len(name) >= 6 and each.id.startswith(name))
        ]
    if len(found) != 1:
        problem = "names several examples" if found else "is no type and no example"
        raise UsageError(f"{name}: {problem}. `docsort types --examples` lists them, with their ids.")
    return found[0]


def rename(
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    move: Annotated[
        bool | None, typer.Option("--move/--no-move", help="Move the type's folder too.  [default: ask]")
    ] = None,
    into: options.SortedFolder = None,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Rename a type, or merge it into another."""
    sorter = options.existing_sorter(model)
    root = into or next(iter(sorter.model.sorted_folders()), None)
    source = root / folder_name(type_name(old)) if root and type_name(old) != type_name(new) else None
    has_folder = bool(source and source.is_dir())
    if count := sorter.rename(old, new, move=bool(move) and has_folder, into=root):
        say(f"{counted(count, 'example')} went from {old} to {new}.")
    if has_folder and move is None and sys.stdin and sys.stdin.isatty():
        move = typer.confirm(output.plain(f"Move the files of {source} to the folder of {new}?"), err=True)
        if move:
            sorter.rename(old, new, move=True, into=root)
    if has_folder and move:
        say(f"The files of {source} are now in the folder of {new}.")
    elif has_folder and move is None:
        command = shlex.join(
            ["docsort", "rename", old, new, "--move", "--into", str(root), "--model", str(model)]
        )
        say(f"{source} stays as it is. To move it too, run: {command}")


def rebuild(model: options.Model = options.DEFAULT_MODEL) -> None:
    """Make a damaged model's database anew.

    It takes the examples and their types from the model's folder. The audit starts again.
    """
    from docsort.model import rebuilding

    labelled, unlabelled = rebuilding.rebuild(model)
    say(f"Rebuilt {model} with {counted(labelled, 'example')}. They are read again when it is next used.")
    if unlabelled:
        place = model / rebuilding.UNLABELLED
        say(f"Found no type for {counted(unlabelled, 'file')}, now in {place}. Teach them again.")
        raise typer.Exit(1)
