"""The commands, as methods."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, Self, TypeVar

from reviewer.changes import read_changes
from reviewer.datasets import read_jsonl, replacing, write_jsonl
from reviewer.domain import (
    Change,
    Decision,
    InputError,
    LabelledReview,
    LabellerKind,
    Progress,
    Reason,
    Review,
    Verdict,
    no_progress,
)
from reviewer.settings import Settings
from reviewer.workspace import Workspace, own_name

if TYPE_CHECKING:
    from reviewer.bench import Adviser, Configuration, Scorecard, Tampering
    from reviewer.measure import Metrics
    from reviewer.store import ReviewSummary

AnyPath = str | os.PathLike[str]
Choice = TypeVar("Choice", bound=StrEnum)


class Reviewer:
    """What `settings` leaves unset comes from the environment and the configuration files.

    Wherever an id is asked for, its first few characters will do. Bad input raises `InputError`.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._given = settings or Settings()
        self._workspace = Workspace(self._given)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    def review(
        self,
        *sources: AnyPath,
        repo: AnyPath | None = None,
        staged: bool = False,
        allow_empty: bool = False,
        dry_run: bool = False,
    ) -> builtins.list[Review]:
        """Review diff files, folders of them, commits or ranges; with no source, uncommitted work.

        A critic's failure raises nothing: look at each review's `status`.
        """
        folder = None if repo is None else Path(repo)
        names, reviews = [os.fspath(source) for source in sources], []
        for change in read_changes(names, repo=folder, staged=staged, allow_empty=allow_empty):
            if isinstance(change, InputError):
                raise change
            reviews.append(self._workspace.review(change, dry_run=dry_run))
        self._workspace.finish()
        return reviews

    def list(self, *, limit: int | None = None) -> builtins.list[ReviewSummary]:
        """Newest first."""
        return self._workspace.store.summaries(limit)

    def show(self, review_id: str) -> LabelledReview:
        return self._workspace.store.get(review_id)

    def delete(self, review_id: str) -> int:
        """Delete a review with its diff and calls, and return how many verdicts went with claims that only it made."""
        return self._workspace.store.delete(review_id)

    def label(
        self,
        claim_id: str,
        decision: str,
        *,
        reason: str | None = None,
        comment: str = "",
        name: str | None = None,
        labeller: str = "person",
        blind: bool = False,
    ) -> Verdict:
        """Record "accept", "reject" or "unsure". It is on disk when this returns."""
        store = self._workspace.store
        claim = store.claim(claim_id)
        verdict = Verdict(
            claim_id=claim.id,
            revision=claim.revision,
            decision=_choice(Decision, decision),
            reason=None if reason is None else _choice(Reason, reason),
            labeller=store.labeller(own_name() if name is None else name, _choice(LabellerKind, labeller)),
            comment=comment,
            blind=blind,
        )
        return store.record([verdict])[0]

    def metrics(self, *, labeller: str = "person") -> Metrics:
        """From people's verdicts, or with "model" from models' alone."""
        from reviewer.measure import measure

        return measure(self._workspace.store.ledger(_choice(LabellerKind, labeller)))

    def tamper(
        self,
        *sources: AnyPath,
        repo: AnyPath | None = None,
        count: int = 50,
        seed: int = 0,
        kinds: Sequence[str] = (),
        max_lines: int = 60,
        context: bool = False,
        by_model: bool = False,
        adversarial: bool = False,
        tries: int | None = None,
        to: AnyPath | BinaryIO | None = None,
        progress: Progress = no_progress,
    ) -> Tampering:
        """Up to `count` buggy cases, each followed by its clean twin. With no source, from recent commits.

        Raises `WaitingError`, and writes nothing, while calls are in a batch.
        """
        from reviewer import bench
        from reviewer.mutations import Kind

        wanted = tuple(_choice(Kind, kind) for kind in kinds)
        if by_model and wanted:
            raise InputError("A model chooses its own bugs, so --kind does not go with --by-model.")
        plan = bench.Plan(count, seed, wanted, max_lines, context, tries)
        changes = bench.read_material([os.fspath(source) for source in sources], None if repo is None else Path(repo))
        with self._output(to, *sources) as stream:
            with self._command():
                author = self._adviser() if by_model else None
                opponent = bench.Opponent(self._critique, *self._configurations()) if adversarial else None
                made = bench.tamper(changes, plan, author, opponent, progress)
            if stream:
                bench.write_cases(made.cases, stream)
        return made

    def bench(
        self,
        cases: AnyPath,
        *,
        sample: int | None = None,
        seed: int = 0,
        languages: Sequence[str] = (),
        versus: Sequence[Settings] = (),
        judge: str | None = None,
        to: AnyPath | BinaryIO | None = None,
        plot: AnyPath | None = None,
        progress: Progress = no_progress,
    ) -> Scorecard:
        """Score the critics on a file of cases, and write each case's outcome `to` a file. No review is stored.

        Each of `versus` is laid over this reviewer's settings, and compared with them. `judge` names a model.
        Raises `WaitingError`, and writes nothing, while calls are in a batch.
        """
        from reviewer import bench

        chosen = bench.select(bench.read_cases(Path(cases)), languages=languages, sample=sample, seed=seed)
        if plot is not None:
            bench.check_plot_name(Path(plot))
        inputs = [cases, to] if isinstance(to, str | os.PathLike) else [cases]
        with self._output(to, cases) as stream, self._output(plot, *inputs) as picture:
            with self._command():
                adviser = self._adviser(judge) if judge else None
                runs = bench.run_bench(chosen, self._configurations(versus), self._critique, adviser, progress)
            if stream:
                bench.write_outcomes((outcome for run in runs for outcome in run), stream)
            if picture and plot is not None:
                picture.write(bench.to_plot(runs, Path(plot)).encode())
        return bench.score(runs, seed=seed, judge=judge or None)

    @contextmanager
    def _command(self) -> Iterator[None]:
        """Work that has one batch and one budget."""
        from reviewer.bench import WaitingError

        try:
            yield
        except WaitingError as error:
            raise WaitingError(f"{error} {self._workspace.finish() or ''}".rstrip()) from None
        self._workspace.finish()

    def _configurations(self, versus: Sequence[Settings] = ()) -> builtins.list[Configuration]:
        """All are built at once, so that a mistake in the last costs no calls for the first."""
        from reviewer.bench import configurations

        configured = configurations(self._given, versus)
        for configuration in configured:
            self._workspace.prepare(configuration.given)
        return configured

    def _critique(self, change: Change, given: Settings) -> Review:
        return self._workspace.critique(change, given=given)

    def _adviser(self, name: str | None = None) -> Adviser:
        from reviewer.bench import Adviser
        from reviewer.models import Masker

        settings = self._workspace.settings
        model, cache = self._workspace.ask_model(name)
        return Adviser(model, cache, Masker.of(settings), settings.concurrency)

    def _output(self, to: AnyPath | BinaryIO | None, *inputs: AnyPath) -> AbstractContextManager[IO[bytes] | None]:
        """Enter it before the work, so that a file which cannot be written wastes none."""
        if not isinstance(to, str | os.PathLike):
            return nullcontext(to)
        if os.path.realpath(to) in map(os.path.realpath, (*inputs, self._workspace.settings.db)):
            raise InputError(f"{to} is an input or the database. Write to another file.")
        return replacing(Path(to))

    def export(self, to: AnyPath | BinaryIO) -> int:
        """Write every review as lossless JSONL, and return how many there are."""
        store = self._workspace.store
        if not isinstance(to, str | os.PathLike):
            return write_jsonl(store.everything(), to)
        if Path(to).resolve() == Path(store.name).resolve():
            raise InputError(f"{to} is the database itself. Export to another file.")
        with replacing(Path(to)) as stream:
            return write_jsonl(store.everything(), stream)

    def import_(self, path: AnyPath) -> int:
        """Add what an export holds and this database lacks, all or nothing. Returns how many reviews it holds."""
        return self._workspace.store.merge(read_jsonl(Path(path)))


def _choice(kind: type[Choice], value: str) -> Choice:
    try:
        return kind(value)
    except ValueError:
        raise InputError(f"{value!r} is not one of {', '.join(kind)}.") from None
