"""What the user named, to changes."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO

from reviewer.domain import Change, InputError

from .contents import with_contents
from .errors import MAX_DIFF_BYTES, EmptyDiff
from .objects import Tree
from .parser import parse_diff
from .repository import Repository
from .revisions import UnknownRevisionError, revision_of, uncommitted
from .text import storable

_URL = re.compile(r"[A-Za-z][\w+.-]+://")
_SUFFIXES = (".diff", ".patch")


def read_changes(
    sources: Sequence[str],
    *,
    repo: Path | None = None,
    staged: bool = False,
    allow_empty: bool = False,
    stdin: BinaryIO | None = None,
) -> Iterator[Change | InputError]:
    """Each source's change, or the error that it gave. With no source, the uncommitted or staged work."""
    reader = _Reader(repo, allow_empty, stdin)
    if sources and staged:
        yield InputError("--staged reviews the index, so it cannot be given with a source.")
    elif repo is not None and not os.path.isdir(repo):  # noqa: PTH112
        yield InputError(storable(f"{repo}: no such folder."))
    elif not sources:
        yield from reader.attempt("uncommitted work", lambda: uncommitted(reader.repository, staged=staged))
    else:
        for source in sources:
            yield from reader.read(source)


@dataclass
class _Reader:
    repo: Path | None
    allow_empty: bool
    stdin: BinaryIO | None

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.repo or Path())

    @cached_property
    def working_tree(self) -> Tree | None:
        """A diff can be reviewed without it, so no fault of the repository's is an error here."""
        if self.repo is not None:
            with suppress(InputError):
                return Tree(self.repository.objects, self.repository.working_tree.tree)
        return None

    def read(self, source: str) -> Iterator[Change | InputError]:
        # Unlike `Path`, `os.path` answers no for a name that is empty, too long or out of reach.
        is_folder, exists = os.path.isdir(source), os.path.exists(source)  # noqa: PTH110, PTH112
        if source == "-":
            yield from self.attempt("standard input", self._standard_input)
        elif _URL.match(source):
            yield InputError("A URL cannot be reviewed. Save its diff to a file, or fetch the branch and name a range.")
        elif is_folder:
            yield from self._folder(source)
        else:
            yield from self.attempt(source, partial(self._file if exists else self._revision, source))

    def attempt(self, source: str, read: Callable[[], Change]) -> Iterator[Change | InputError]:
        try:
            change = read()
        except EmptyDiff as error:
            if not self.allow_empty:
                yield EmptyDiff(f"{error} Pass --allow-empty if that is expected.")
        except InputError as error:
            yield error
        except OSError as error:
            yield InputError(storable(f"{source}: cannot be read: {error.strerror or error}."))
        else:
            if change.files:
                yield change

    def _folder(self, source: str) -> Iterator[Change | InputError]:
        paths: list[Path] = []
        faults: list[OSError] = []
        for parent, folders, names in os.walk(source, onerror=faults.append):
            folders[:] = [name for name in folders if name != ".git"]
            # macOS leaves a `._name` beside each file that it copies.
            paths += [Path(parent, name) for name in names if name.lower().endswith(_SUFFIXES) and name[:2] != "._"]
        for fault in faults:
            yield InputError(storable(f"{fault.filename}: cannot be read: {fault.strerror}."))
        for path in sorted(paths):
            yield from self.attempt(str(path), partial(self._file, str(path)))
        if not paths and not faults:
            hint = f" To review its uncommitted work, use `--repo {source}`." if Path(source, ".git").exists() else ""
            yield InputError(storable(f"{source}: the folder has no .diff or .patch file.{hint}"))

    def _standard_input(self) -> Change:
        return self._diff(self.stdin or sys.stdin.buffer, "standard input")

    def _file(self, source: str) -> Change:
        with Path(source).open("rb") as stream:
            return self._diff(stream, source)

    def _diff(self, stream: BinaryIO, source: str) -> Change:
        change = parse_diff(stream.read(MAX_DIFF_BYTES + 1), source=source)
        return with_contents(change, self.working_tree) if self.working_tree else change

    def _revision(self, source: str) -> Change:
        neither = storable(f"{source}: no such file or folder, and not a commit or range:")
        try:
            repository = self.repository
        except InputError as error:
            raise InputError(f"{neither} {error}") from None
        try:
            return revision_of(repository, source)
        except UnknownRevisionError as error:
            raise InputError(f"{neither} {error}") from None
