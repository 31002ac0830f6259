"""The situations that the decision is fitted on. Each is a model's examples, and documents to decide on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from documents import Document, by_type, enciphered, lines_of, on_one_sheet, rewritten, wordless
from rapidfuzz import fuzz

from docsort.demo.details import invented_name
from docsort.demo.families import Sender
from docsort.demo.languages import LANGUAGES
from docsort.features.text import wording
from docsort.methods.default.kind_words import kinds_named, title_share

SHOTS = (1, 1, 2, 2, 3, 5, 5, 5, 5, 5, 5, 20, 40)
TAUGHT_SHARES = (1, 1, 1, 0.7, 0.7, 0.3, 0)  # Of a corpus's types. At least one is taught.
YOUNG = 0.25  # The share of models that have only just begun: one example of a type, and many strangers.
OWN, STRANGERS = 12, 5  # Documents to decide on in each episode.
TITLES = [title for language in LANGUAGES.values() for title in language.titles if kinds_named(title)]


@dataclass(frozen=True)
class Episode:
    """Examples and tests. A test's type is None where no taught type is right."""

    examples: list[Document]
    tests: list[Document]
    doubles: Sequence[Document] = ()  # Files that hold two documents, or a cover that misleads.

    def enciphered(self) -> Episode:
        return Episode([*map(enciphered, self.examples)], [*map(enciphered, self.tests)])


class Source:
    """One corpus, from which episodes are drawn."""

    def __init__(self, documents: list[Document]) -> None:
        self.covers = [each for each in documents if each.group.startswith("cover")]
        self.documents = [each for each in documents if not each.group.startswith("cover")]
        self.types = by_type(documents)
        self.families = sorted({each.family for each in documents if each.type and each.family != each.group})

    def episode(self, chance: Random, other: Source | None, ordinary: bool = False) -> Episode:
        """Draw an episode. Types of the `other` corpus are taught too.

        One that is not `ordinary` may have wrong examples, forged look-alikes and a strange language.
        """
        shots = chance.choice(SHOTS)
        is_young = chance.random() < YOUNG
        shots = 1 if is_young else shots
        taught, strangers = self._of_families(chance) if self.families else self._of_corpus(chance, is_young)
        examples, own = [], []
        for documents in taught.values():
            count = min(
                shots if chance.random() < 0.8 else chance.choice([1, 2, 5]), max(1, len(documents) - 2)
            )
            shuffled = chance.sample(documents, len(documents))
            examples += shuffled[:count]
            own += shuffled[count:]
        tests = _some(own, OWN, chance)
        tests += [
            replace(each, type=None) for each in _some(strangers, OWN if is_young else STRANGERS, chance)
        ]
        for documents in _some([*other.types.values()] if other else [], 14, chance):
            examples += _some(documents, min(shots, 4), chance)
        if ordinary:
            return Episode(examples, tests)
        if chance.random() < 0.06:
            return self._with_wordless_type(Episode(examples, tests), chance)
        if self.families:
            if shots >= 5 and chance.random() < 0.15:
                return _with_kinds_merged(Episode(examples, tests), chance)
            if chance.random() < 0.1:
                return _with_numbered_titles(Episode(examples, tests), chance)
        else:
            tests += _some([*self._forgeries(_some(own, 4, chance), chance)], 2, chance)
        if shots >= 5 and chance.random() < 0.15:
            tested = {each.path for each in tests}
            spare = [each for each in own + strangers if each.path not in tested]
            examples += [
                replace(each, type=type)
                for type, each in zip(taught, _some(spare, len(taught), chance), strict=False)
            ]
        is_plain = all(_has_plain_title(each) for each in tests)
        episode = Episode(examples, tests)
        return (
            episode.enciphered()
            if is_plain and chance.random() < (0.35 if self.families else 0.15)
            else episode
        )

    def double_episode(self, chance: Random, other: Source | None, covers: list[Document]) -> Episode:
        """Draw an episode in which some files hold two documents, or stand behind a cover sheet."""
        episode = self.episode(chance, other, ordinary=True)
        examples, own = episode.examples, [each for each in episode.tests if each.type]
        style = chance.choice(covers).group
        known_covers = [each for each in covers if each.group == style]
        covered = chance.choice([0, 0, 0, 0, 0.3, 0.3, 1])  # The share of the examples that show this cover,
        covered_types = _some(sorted(by_type(examples)), chance.choice([1, 1, 99]), chance)  # in these types.

        def behind(cover: Document, document: Document) -> Document:
            return document.with_pages([*cover.pages, *document.pages[:3]])

        shown = [each.type in covered_types and chance.random() < covered for each in examples]
        types_shown = {each.type for each, is_shown in zip(examples, shown, strict=True) if is_shown}
        examples = [
            behind(chance.choice(known_covers), e) if s else e for e, s in zip(examples, shown, strict=True)
        ]
        tests = [
            behind(chance.choice(known_covers), each)
            if each.type in types_shown and chance.random() < max(covered, 0.5)
            else each
            for each in own
        ]
        doubles = []
        for each in _some(own, 3, chance):
            partner = chance.choice([e for e in episode.tests if e.path != each.path] or own)
            # Only a known heading shows that the foot of a page is another paper.
            way = chance.choice(
                ["after", "after", "before", "cover", "beside", "below" if partner.type else "beside"]
            )
            if way == "cover":
                doubles.append(behind(chance.choice([e for e in covers if e.group != style]), each))
            elif way in ("after", "before"):
                first, second = (each, partner) if way == "after" else (partner, each)
                pages = [*first.pages, *second.pages]
                doubles.append(each.with_pages(pages[:3] + pages[3:][-1:]))
            else:
                doubles.append(on_one_sheet(each, partner, way == "beside", chance))
        strangers = [each for each in episode.tests if not each.type]
        if covered:
            never_covered = strangers[:2] + [each for each in own if each.type not in types_shown][:2]
            doubles += [replace(behind(chance.choice(known_covers), e), type=None) for e in never_covered]
        return Episode(examples, tests + strangers, doubles)

    def _with_wordless_type(self, episode: Episode, chance: Random) -> Episode:
        """Return the episode with few types, one of which has no words. No page can lack any of its text."""
        kept = _some(sorted(by_type(episode.examples)), chance.choice([0, 1, 3]), chance)
        drawings = [
            replace(wordless(each, chance.choice([0, 1, 3])), type="drawing")
            for each in _some(self.documents, chance.choice([1, 2, 5]), chance)
        ]
        examples = [each for each in episode.examples if each.type in kept] + drawings
        return Episode(examples, [e if e.type in kept else replace(e, type=None) for e in episode.tests])

    def _of_corpus(self, chance: Random, is_young: bool) -> tuple[dict[str, list[Document]], list[Document]]:
        share = chance.uniform(0, 0.8) if is_young else chance.choice(TAUGHT_SHARES)
        names = _some(sorted(self.types), max(1, round(share * len(self.types))), chance)
        return {name: self.types[name] for name in names}, [e for e in self.documents if e.type not in names]

    def _of_families(self, chance: Random) -> tuple[dict[str, list[Document]], list[Document]]:
        families, taught = _some(self.families, chance.choice([1, 1, 2, 4, 8]), chance), {}
        for family in families:
            kinds = sorted(name for name in self.types if name.startswith(family))
            count = chance.choice([1, 1, 1, 2, 5, 6] if len(families) < 8 else [1, 2])
            taught |= {name: self.types[name] for name in _some(kinds, count, chance)}
        untaught = [each for each in self.documents if each.type not in taught]
        siblings = [each for each in untaught if each.family in families and each.type]
        sisters = [each for each in untaught if each.family in families and not each.type]
        return taught, _some(siblings, 12, chance) + _some(sisters, 3, chance) + _some(untaught, 3, chance)

    def _forgeries(self, documents: list[Document], chance: Random) -> Iterator[Document]:
        """Yield real documents under another title or another name, which makes them of another type."""
        for each in documents:
            titles = _titles(each)
            if each.type in self._titled and titles:
                kinds = frozenset().union(*map(kinds_named, titles))
                new = chance.choice([title for title in TITLES if not kinds_named(title) & kinds])
                yield replace(
                    rewritten(each, lambda line, n=new, t=titles: n if line in t else line), type=None
                )
            name = self._names.get(each.type)
            if name:
                new = invented_name(chance)
                yield replace(rewritten(each, lambda line, n=new, o=name: _renamed(line, o, n)), type=None)

    @cached_property
    def _titled(self) -> set[str]:
        """The types whose documents nearly all bear a title."""
        return {
            name for name, own in self.types.items() if sum(bool(_titles(e)) for e in own) >= 0.9 * len(own)
        }

    @cached_property
    def _names(self) -> dict[str, str]:
        """For each type that has one, the highest word that nearly all its documents have and no other's."""
        words = {each.path: _heading_words(each) for each in self.documents}
        everywhere, names = Counter(word for own in words.values() for word in own), {}
        for type, own in self.types.items():
            counts = Counter(word for each in own for word in words[each.path])
            shared = [w for w, count in counts.items() if count >= 0.8 * max(len(own), everywhere[w])]
            if shared:
                names[type] = min(shared, key=lambda w: sum(words[each.path].get(w, 9) for each in own))
        return names


def _some(items: Sequence, count: int, chance: Random) -> list:
    return chance.sample(items, min(count, len(items)))


def _titles(document: Document) -> set[str]:
    return {line for line in lines_of(document.pages[0]) if title_share(line, wording(line)) > 0.5}


def _heading_words(document: Document) -> dict[str, int]:
    """Return each long word of the first lines, with its line's place."""
    lines = list(enumerate(document.pages[0].read(5)))
    return {wording(w): place for place, line in reversed(lines) for w in line.split() if len(wording(w)) > 4}


def _renamed(line: str, old: str, new: str) -> str:
    def renamed(word: re.Match) -> str:
        letters = wording(word[0])
        return new if len(letters) >= len(old) - 1 and fuzz.partial_ratio(old, letters) >= 75 else word[0]

    return re.sub(r"\S+", renamed, line)


def _has_plain_title(document: Document) -> bool:
    """Return whether its kind shows in a fixed line. In a strange language, an added line is just a stamp."""
    if not document.family.startswith("sender"):
        return True
    sender = Sender(int(document.family.removeprefix("sender")))
    return not (sender.has_untitled_invoice or sender.marks_pro_forma_apart)


def _with_kinds_merged(episode: Episode, chance: Random) -> Episode:
    """Return the episode with each sender's taught kinds as one type, as people who file by sender have."""

    def merged(document: Document) -> Document:
        return replace(document, type=document.family) if document.type else document

    kept = [each for own in by_type(episode.examples).values() for each in own[: chance.choice([2, 3, 5])]]
    siblings = {each.family for each in kept}
    tests = [each for each in episode.tests if each.type or each.family not in siblings]
    return Episode([*map(merged, kept)], [*map(merged, tests)])


def _with_numbered_titles(episode: Episode, chance: Random) -> Episode:
    """Return the episode with a number in each title, as in "1. Reminder". Another number is another type."""
    form = chance.choice(["{number}. {title}", "{title} {number}", "{title} 40{number}-A"])

    def bare_titles(document: Document) -> set[str]:
        return {line for line in _titles(document) if not any(map(str.isdigit, line))}

    def numbered(document: Document, number: int) -> Document:
        titles = bare_titles(document)
        return rewritten(
            document, lambda line: form.format(number=number, title=line) if line in titles else line
        )

    sizes = Counter(each.type for each in episode.examples if bare_titles(each))
    titled = [each for each in episode.tests if sizes[each.type] > 1 and bare_titles(each)]
    others = [replace(numbered(each, 2), type=None) for each in titled[:4]]
    return Episode(
        [numbered(each, 1) for each in episode.examples], [numbered(e, 1) for e in episode.tests] + others
    )
