"""The `model` critic: mask the change, ask about each chunk, and locate what the model says."""

from collections import defaultdict
from dataclasses import replace

from reviewer.claims import Locator
from reviewer.domain import (
    Change,
    Claim,
    Critique,
    FileChange,
    Gap,
    Hunk,
    Location,
    Progress,
    Sample,
    Side,
    Status,
    no_progress,
)
from reviewer.models import MASK, CallCache, Masker, Model, ModelError, ask
from reviewer.settings import Settings

from .chunks import Chunk
from .fixes import whole_line_fix
from .prompts import VERSION, build_prompt, chunk_budget
from .replies import Draft, read_reply
from .survey import Survey, Visit


class PromptedCritic:
    name = "model"

    def __init__(self, model: Model, cache: CallCache | None, settings: Settings) -> None:
        self._model = model
        self._cache = cache if settings.cache else None
        self._masker = Masker.of(settings)
        self._concurrency = settings.concurrency

    def critique(self, change: Change, progress: Progress = no_progress) -> Critique:
        """Raises `InputError`, before any code is sent, if the settings do not say which model to use."""
        declined = tuple(Gap(file.path, "no changed lines") for file in change.reviewable() if not file.hunks)
        blank = Critique(critic=self.name, declined=declined, prompt_version=VERSION)
        shown = _masked(change, self._masker)
        whole = Chunk.of(file for file in shown.reviewable() if file.hunks)
        if not whole.parts:
            return blank
        try:
            model = self._model.describe().name
        except ModelError as error:
            return replace(blank, status=Status.FAILED, gaps=tuple(whole.gaps(str(error))))

        visits = Survey(
            lambda chunk: ask(self._model, self._cache, build_prompt(shown, chunk), read_reply),
            lambda: chunk_budget(self._model.describe()),
            self._concurrency,
        ).run(whole, progress)
        claims = self._claims(shown, visits, model)
        gaps = tuple(gap for visit in visits if visit.problem for gap in visit.chunk.gaps(visit.problem))
        reviewed = claims or any(not visit.problem and not visit.split for visit in visits)
        return replace(
            blank,
            status=Status.COMPLETE if not gaps else Status.PARTIAL if reviewed else Status.FAILED,
            claims=claims,
            gaps=gaps,
            notes=_notes(change, shown, visits),
            model=model,
            calls=tuple(visit.outcome.call for visit in visits if visit.outcome),
        )

    def _claims(self, shown: Change, visits: list[Visit], model: str) -> tuple[Claim, ...]:
        """Quotes are looked for in the masked change, which has the lines that the model saw, at the same numbers."""
        locator = Locator(_as_split(shown, visits))
        claims = []
        for visit in visits:
            if visit.split or not visit.outcome:
                continue
            for draft in visit.outcome.value or ():
                location = locator.locate(
                    draft.path, draft.quote, line_hint=draft.line, side=draft.side, among=visit.chunk.hunks
                )
                claims.append(_claim(shown, draft, location, Sample(self.name, draft.explanation, model)))
        return tuple(claims)


def _as_split(shown: Change, visits: list[Visit]) -> Change:
    """The change with its hunks cut as they were sent, so that a repeated line is found in the piece that was seen."""
    pieces: dict[int, list[Hunk]] = defaultdict(list)
    for part in (part for visit in visits if not visit.split for part in visit.chunk.parts):
        pieces[id(part.file)] += part.hunks
    files = (replace(file, hunks=tuple(pieces.get(id(file), file.hunks))) for file in shown.files)
    return replace(shown, files=tuple(files))


def _claim(shown: Change, draft: Draft, location: Location | None, sample: Sample) -> Claim:
    return Claim(
        path=shown.files[location.file].path if location else draft.path,
        location=location,
        quote=draft.quote,
        title=draft.title,
        explanation=draft.explanation,
        severity=draft.severity,
        category=draft.category,
        fix=_fix(shown, draft, location) if location else None,
        samples=(sample,),
    )


def _fix(shown: Change, draft: Draft, location: Location) -> str | None:
    if draft.fix is None or location.side is Side.OLD:
        return None
    numbers = range(location.start_line, location.end_line + 1)
    lines = [line.text for line in shown.files[location.file].lines() if line.new and line.new in numbers]
    return whole_line_fix(lines, draft.quote, draft.fix) if len(lines) == len(numbers) else None


def _masked(change: Change, masker: Masker) -> Change:
    def mask_hunk(hunk: Hunk) -> Hunk:
        text = "\n".join(line.text for line in hunk.lines)
        lines = hunk.lines
        if (masked := masker.code(text)) != text:
            lines = tuple(line._replace(text=new) for line, new in zip(lines, masked.split("\n"), strict=True))
        return replace(hunk, lines=lines, heading=masker.code(hunk.heading))

    def mask_file(file: FileChange) -> FileChange:
        if file.skipped or (hunks := tuple(map(mask_hunk, file.hunks))) == file.hunks:
            return file
        return replace(file, hunks=hunks, content=None)

    title, description = masker.code(change.title), masker.code(change.description)
    return replace(change, title=title, description=description, files=tuple(map(mask_file, change.files)))


def _notes(change: Change, shown: Change, visits: list[Visit]) -> tuple[str, ...]:
    notes = [note for visit in visits if visit.outcome for note in visit.outcome.notes]
    if masked := [old.path for old, new in zip(change.files, shown.files, strict=True) if old is not new]:
        more = f" and {len(masked) - 5} more" if len(masked) > 5 else ""
        notes.append(f"What looked like secrets was sent as {MASK}, in {', '.join(masked[:5])}{more}.")
    if any(visit.split for visit in visits):
        notes.append("Some prompts proved too long and were split. REVIEWER_CONTEXT_TOKENS states the model's window.")
    return tuple(dict.fromkeys(notes))
