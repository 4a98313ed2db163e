"""A Batch API, through the openai SDK. The SDK is slow to import, so this module is imported late."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from json import JSONDecodeError

import httpx2
import openai

from reviewer.domain import InputError, ReviewerError, new_id
from reviewer.settings import Settings

from ..address import OPENAI, Address
from ..masking import Masker
from ..refusals import Refusal
from .folder import Folder
from .journal import Asked, Entry, Submission
from .lines import Result

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000
_ENDED = ("completed", "failed", "expired", "cancelled")
_TOKEN = "reviewer_submission"
_log = logging.getLogger(__name__)


class Service:
    def __init__(self, folder: Folder, settings: Settings) -> None:
        address = Address.of(settings)
        if address.url == OPENAI and not address.headers:
            raise InputError("Set OPENAI_API_KEY to submit to OpenAI, or OPENAI_BASE_URL to use another Batch API.")
        self._folder, self._journal = folder, folder.journal
        self._url = address.url.partition("/deployments/")[0]
        self._masker = Masker(address.secrets)
        self._headers: dict[str, str | openai.Omit] = {"Authorization": openai.omit, **address.headers}
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key="in the headers",
            default_query=address.query,
            timeout=settings.timeout,
            http_client=httpx2.Client(trust_env=not address.is_loopback, follow_redirects=False),
        )
        self._states: dict[str, str] = {}

    def collect(self) -> None:
        """Take the results of every batch that has ended."""
        for submission in self._open():
            if submission.address != self._url:
                raise InputError(f"This folder has a batch at {submission.address}. Collect it with that base URL.")
            with self._explained("collect a batch"):
                self._collect(submission)

    def submit(self, needed: Mapping[Asked, bytes]) -> str:
        """Send the calls that are in no open batch. Returns the names and states of the open batches."""
        sent = {call_id for submission in self._open() for call_id in submission.ids}
        for part in _parts({asked: line for asked, line in needed.items() if asked.id not in sent}):
            with self._explained("submit the batch"):
                self._submit(part)
        return ", ".join(self._states[submission.token] for submission in self._open())

    def _open(self) -> list[Submission]:
        return [submission for submission in self._journal.submissions.values() if not submission.closed]

    def _submit(self, part: Mapping[Asked, bytes]) -> None:
        content = ("requests.jsonl", b"".join(part.values()))
        file = self._client.files.create(file=content, purpose="batch", extra_headers=self._headers)
        submission = Submission(new_id(), self._url, tuple(asked.id for asked in part))
        self._journal.add(Entry(submissions=(submission,)))
        # A request that seems to have failed may have made a batch, so it is not repeated: the next run looks.
        batch = self._client.with_options(max_retries=0).batches.create(
            input_file_id=file.id,
            endpoint="/v1/chat/completions",
            completion_window="24h",
            metadata={_TOKEN: submission.token},
            extra_headers=self._headers,
        )
        self._note(submission, batch)

    def _collect(self, submission: Submission) -> None:
        batch = self._find(submission)
        if batch is None:
            self._journal.add(Entry(submissions=(replace(submission, closed=True),)))
        elif batch.status in _ENDED:
            self._take(submission, batch)
            self._journal.add(Entry(submissions=(replace(submission, batch_id=batch.id, closed=True),)))
        else:
            self._note(submission, batch)

    def _find(self, submission: Submission) -> openai.types.Batch | None:
        if submission.batch_id:
            return self._client.batches.retrieve(submission.batch_id, extra_headers=self._headers)
        listed = self._client.batches.list(limit=100, extra_headers=self._headers)
        return next((batch for batch in listed if (batch.metadata or {}).get(_TOKEN) == submission.token), None)

    def _note(self, submission: Submission, batch: openai.types.Batch) -> None:
        if submission.batch_id is None:
            self._journal.add(Entry(submissions=(replace(submission, batch_id=batch.id),)))
        counts = batch.request_counts
        done = f", {counts.completed:,} of {counts.total:,} done" if counts and counts.total else ""
        self._states[submission.token] = f"{batch.id} ({batch.status}{done})"

    def _take(self, submission: Submission, batch: openai.types.Batch) -> None:
        """A call that an ended batch left without a result has failed, or it would be submitted for ever."""
        for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
            try:
                lines = self._client.files.content(file_id, extra_headers=self._headers).text.split("\n")
            except openai.NotFoundError:
                _log.warning("The server no longer has the file %a of batch %a.", file_id, batch.id)
                continue
            self._folder.take((f"{file_id}, line {n}", line) for n, line in enumerate(lines, start=1) if line.strip())
        errors = (batch.errors.data if batch.errors else None) or []
        cause = self._masker.error(errors[0].message or "") if errors else "it has no result for this call"
        if batch.status != "completed":
            _log.warning("Batch %a ended as %s%s", batch.id, batch.status, f": {cause!a}" if errors else ".")
        reason = f"the batch ended as {batch.status}: {cause}"
        self._journal.take(Result(call_id, 500, reason) for call_id in submission.ids)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            cause = str(Refusal(error.status_code, self._masker.error(error.response.text[:20_000])).error())
        except openai.APIConnectionError as error:
            cause = self._masker.error(str(error.__cause__ or error))
        except (AttributeError, JSONDecodeError):  # The SDK hands back a body of any shape unchecked.
            cause = "the response is not a Batch API's"
        else:
            return
        raise ReviewerError(f"Cannot {action} at {self._url}: {cause}. Nothing is lost; run the command again.")


def _parts(needed: Mapping[Asked, bytes]) -> Iterator[dict[Asked, bytes]]:
    """Runs of calls to one model, each within the limits of one batch."""
    part: dict[Asked, bytes] = {}
    size = 0
    for asked, line in needed.items():
        full = len(part) == MOST_REQUESTS or size + len(line) > MOST_BYTES
        if part and (full or asked.model != next(iter(part)).model):
            yield part
            part, size = {}, 0
        part[asked] = line
        size += len(line)
    if part:
        yield part
