"""Fresh cases: a real change, and its twin with a bug on one of the lines that it adds."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import PurePath

from reviewer import mutations
from reviewer.changes.text import split_lines
from reviewer.domain import Change, FileChange, InputError, Language, LineKind, digest, language_of
from reviewer.mutations import Edit, Kind

from .cases import Bug, Case
from .diffs import to_diff
from .excerpts import excerpts, size

_LAST_LINE = 100_000


@dataclass(frozen=True)
class _Site:
    """A small change, and the file of it that is to get the bug."""

    title: str
    group: str
    files: tuple[FileChange, ...]
    target: FileChange
    language: Language

    def text(self) -> str:
        """Where only the diff is known, blank lines stand for the rest of the file."""
        if self.target.content is not None:
            return self.target.content
        known = {line.new: line.text for line in self.target.lines() if line.new}
        return "".join(f"{known.get(number, '')}\n" for number in range(1, max(known) + 1))


def tamper(changes: Iterable[Change], *, count: int, seed: int, kinds: Collection[Kind], max_lines: int) -> list[Case]:
    """Up to `count` pairs, each a buggy case and then its clean twin. No change is the clean twin of two pairs."""
    if count < 1 or max_lines < 1:
        raise InputError("The count and the most lines must each be at least 1.")
    rng = random.Random(seed)
    used: Counter[Kind] = Counter()
    pairs: dict[str, tuple[Case, Case]] = {}
    for site in _in_turn((site for change in changes for site in _sites(change, max_lines)), rng):
        diff = to_diff(site.files)
        if diff not in pairs and (edit := _choose(site, kinds or list(Kind), used, rng)):
            used[edit.kind] += 1
            pairs[diff] = _twins(site, edit)
        if len(pairs) == count:
            break
    if not pairs:
        wanted = f"a bug of the kind {' or '.join(kinds)}" if kinds else "a bug"
        raise InputError(f"No added line has a place for {wanted}. The languages are {', '.join(Language)}.")
    return [case for pair in pairs.values() for case in pair]


def _sites(change: Change, limit: int) -> Iterator[_Site]:
    files = tuple(change.reviewable())
    is_small = size(line for file in files for line in file.lines()) <= limit
    stays_whole = is_small and len({file.path for file in files}) == len(files)
    for file in files:
        if (language := language_of(file.path)) and 0 < max(file.added, default=0) <= _LAST_LINE:
            group = f"{PurePath(change.repository).name}/{file.path}" if change.repository else file.path
            for part in excerpts(file, limit):
                yield _Site(change.title, group, files if stays_whole else (part,), part, language)


def _in_turn(sites: Iterable[_Site], rng: random.Random) -> Iterator[_Site]:
    """At random, but one from every file before a second from any."""
    by_file = defaultdict(list)
    for site in sites:
        by_file[site.group].append(site)
    queues = [rng.sample(queue, len(queue)) for queue in by_file.values()]
    rng.shuffle(queues)
    return (site for turn in zip_longest(*queues) for site in turn if site)


def _choose(site: _Site, kinds: Collection[Kind], used: Counter[Kind], rng: random.Random) -> Edit | None:
    """A valid bug, of a kind that has been used least."""
    text = site.text()
    removed = {line.text.strip() for line in site.target.lines() if line.kind is LineKind.REMOVED}
    edits = [edit for edit in mutations.bugs(text, site.language, set(site.target.added)) if edit.kind in kinds]
    while edits:
        fewest = min(used[edit.kind] for edit in edits)
        edit = mutations.pick([edit for edit in edits if used[edit.kind] == fewest], rng)
        after = edit.apply(text)
        # No real diff removes a line and adds it back as it was.
        if _line(after, edit.line).strip() not in removed and mutations.is_valid(text, after, site.language):
            return edit
        edits.remove(edit)
    return None


def _line(text: str, number: int) -> str:
    return split_lines(text)[number - 1]


def _twins(site: _Site, edit: Edit) -> tuple[Case, Case]:
    before = site.text()
    after = edit.apply(before)
    right, wrong = _line(before, edit.line), _line(after, edit.line)
    hunks = tuple(
        replace(hunk, lines=tuple(line._replace(text=wrong) if line.new == edit.line else line for line in hunk.lines))
        for hunk in site.target.hunks
    )
    tampered = replace(site.target, hunks=hunks, content=None if site.target.content is None else after)
    buggy = tuple(tampered if file is site.target else file for file in site.files)
    bug = Bug(tampered.path, edit.line, edit.line, f"`{wrong.strip()}` should be `{right.strip()}`", edit.kind.value)
    pair = f"tamper/{digest(to_diff(site.files), to_diff(buggy))}"
    return _case(site, pair, buggy, bug), _case(site, pair, site.files)


def _case(site: _Site, pair: str, files: tuple[FileChange, ...], *bugs: Bug) -> Case:
    return Case(
        id=f"{pair}/{'buggy' if bugs else 'clean'}",
        pair=pair,
        group=site.group,
        language=site.language.value,
        title=site.title,
        diff=to_diff(files),
        files={file.path: file.content for file in files if file.content},
        bugs=bugs,
    )
