"""HTTP through the openai SDK, bounded in time and size. The SDK is slow to import, so this module is imported late."""

import random
import time
from concurrent.futures import wait
from contextlib import closing
from typing import Any

import httpx2
import openai

from .address import Address
from .masking import Masker
from .model import Failure, ModelError
from .refusals import Refusal
from .threads import in_background

LARGEST_RESPONSE = 4 * 2**20
_CONNECT_SECONDS = 10
_FIRST_PAUSE = 0.5


class _BoundedClient(httpx2.Client):
    """The library's timeouts restart with every byte, and it reads a body of any size."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        deadline = time.monotonic() + request.extensions["timeout"]["read"]
        body = bytearray()
        with closing(super().send(request, **{**options, "stream": True, "follow_redirects": False})) as response:
            for part in response.iter_bytes():
                body += part
                if len(body) > LARGEST_RESPONSE:
                    raise _TooLargeError(f"the response is larger than {LARGEST_RESPONSE // 2**20} MB")
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("past the deadline")
        headers = [pair for pair in response.headers.raw if pair[0].lower().startswith(b"retry-after")]
        return httpx2.Response(response.status_code, headers=headers, content=bytes(body), request=request)


class _TooLargeError(httpx2.RequestError):
    pass


class Connection:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._masker = Masker(address.secrets)
        self._headers: dict[str, str | openai.Omit] = {"Authorization": openai.omit, **address.headers}
        self._client = openai.OpenAI(
            base_url=address.url,
            api_key="in the headers",
            default_query=address.query,
            # The SDK's retries know nothing of our deadline.
            max_retries=0,
            # A proxy from the environment cannot reach this machine's own server, and should not see the code.
            http_client=_BoundedClient(trust_env=not address.is_loopback, limits=httpx2.Limits(max_connections=None)),
        )

    def send(self, url: str, body: object | None, deadline: float, retries: int = 0) -> bytes | Refusal:
        """POST `body`, or GET without one. Raises `ModelError` if no response comes by `deadline` (monotonic)."""
        attempt = 0
        while True:
            pause = _FIRST_PAUSE * 2**attempt * random.uniform(0.75, 1)
            try:
                response = self._send_once(url, body, deadline)
            except openai.APIConnectionError as error:
                problem = self._explain(error)
                allowed = {Failure.UNAVAILABLE: retries, Failure.LASTING: min(retries, 1)}.get(problem.failure, 0)
                if attempt >= allowed or time.monotonic() + pause >= deadline:
                    raise problem from None
            else:
                if response.is_success:
                    return response.content
                refusal = Refusal(response.status_code, self._masker.error(response.text[:20_000]))
                pause = _retry_after(response.headers) or pause
                if not refusal.may_pass or attempt >= retries or time.monotonic() + pause >= deadline:
                    return refusal
            time.sleep(pause)
            attempt += 1

    def _send_once(self, url: str, body: object | None, deadline: float) -> httpx2.Response:
        seconds = max(deadline - time.monotonic(), 0.001)
        timeout = httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        options: openai.RequestOptions = {"headers": self._headers, "timeout": timeout}

        def exchange() -> httpx2.Response:
            try:
                if body is None:
                    return self._client.get(url, cast_to=httpx2.Response, options=options)
                return self._client.post(url, cast_to=httpx2.Response, body=body, options=options)
            except openai.APIStatusError as error:
                return error.response

        future = in_background(exchange)
        if not wait([future], seconds).done:
            raise self._too_slow()
        return future.result()

    def _explain(self, error: openai.APIConnectionError) -> ModelError:
        cause = error.__cause__
        detail = self._masker.error(str(cause or error))
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return ModelError(Failure.LASTING, f"cannot connect to {self._address.url} ({detail})")
        if isinstance(cause, _TooLargeError):
            return ModelError(Failure.UNUSABLE, detail)
        if isinstance(error, openai.APITimeoutError):
            return self._too_slow()
        return ModelError(Failure.UNAVAILABLE, f"the connection to {self._address.url} broke ({detail})")

    def _too_slow(self) -> ModelError:
        return ModelError(Failure.UNAVAILABLE, f"{self._address.url} timed out; REVIEWER_TIMEOUT sets the time allowed")


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "")
        if value.isascii() and value.replace(".", "", 1).isdigit():
            return float(value) / per_second
    return None
