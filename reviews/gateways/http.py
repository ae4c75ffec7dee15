"""The HTTP client for other services, with timeouts, retries, rate limits and pagination."""

import inspect
import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import wraps
from typing import Any, Self, TypeVar, cast

import httpx

from reviews.domain.errors import UserError
from reviews.domain.fields import storable
from reviews.domain.limits import MAX_FILE_BYTES
from reviews.domain.redaction import redact
from reviews.gateways.waiting import waiting

log = logging.getLogger(__name__)
Method = TypeVar("Method", bound=Callable[..., Any])

TIMEOUT_SECONDS = 30.0
# The pause before each further try.
RETRY_SECONDS = (0.5, 2.0)
# If a service asks for a longer wait than this, the call fails and is retried by a later job.
LONGEST_WAIT_SECONDS = 10
# For a rate limit that names no time.
USUAL_WAIT_SECONDS = 60
MAX_REDIRECTS = 3
# What code raises when a value has another shape than it expects.
SHAPE_ERRORS = LookupError, TypeError, ValueError, AttributeError


class ServiceError(UserError):
    """A call to another service failed. `status` is its HTTP status, or 0 if there was none."""

    may_have_acted = False
    """The call may have taken effect, although its status suggests a refusal."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_passing(self) -> bool:
        """Whether the failure is temporary, so that a retry may succeed."""
        return self.status in (0, 408, 409, 429) or self.status >= 500

    @property
    def is_refusal(self) -> bool:
        """Whether the service certainly did not act. After a timeout or most 5xx, it may have."""
        if self.may_have_acted:
            return False
        return self.status == 503 or (300 <= self.status < 500 and self.status != 408)


class Unreachable(ServiceError):
    """No connection was made, so nothing was sent."""

    @property
    def is_refusal(self) -> bool:
        return not self.may_have_acted


class RateLimited(ServiceError):
    """The service's rate limit is used up until the time in `until`."""

    def __init__(self, service: str, seconds: float) -> None:
        self.until = datetime.now(UTC) + timedelta(seconds=min(seconds, 24 * 3600))
        super().__init__(f"{service} limits requests until {self.until:%H:%M} UTC.", 429)


class Http:
    """A client for one service's API. It never sends the credentials to another origin."""

    # A request, with its retries, may take this many times the timeout.
    patience = 4

    def __init__(
        self,
        service: str,
        base_url: str,
        credentials: Callable[[], Mapping[str, str]] = dict,
        timeout: float | None = None,
    ) -> None:
        self.service, self.base_url, self.credentials = service, base_url.rstrip("/"), credentials
        self.timeout = timeout or TIMEOUT_SECONDS
        self.client = httpx.Client(timeout=self.timeout, headers={"User-Agent": "ocr-web"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def call(self, method: str, path: str, body: object = None, **params: Any) -> Any:
        """Send a request, and return the response's JSON."""
        return self.parsed(self.send(method, path, body, params))

    def parsed(self, response: httpx.Response) -> Any:
        try:
            return json.loads(response.content) if response.content else None
        except (ValueError, RecursionError):
            raise self.unexpected() from None

    def unexpected(self) -> ServiceError:
        return ServiceError(f"{self.service} gave an answer that is not its API's. Check the URL.")

    def pages(self, path: str, key: str = "", **params: Any) -> Iterator[list[dict[str, Any]]]:
        """Yield the objects on each page of a list.

        `key` names the list if the JSON is an object.
        """
        params = {"per_page": 100} | params
        while True:
            response = self.send("GET", path, None, params)
            yield (items := self.listed(response, key))
            following: dict[str, Any] = {}
            # Sentry always names a next page, and says whether it has anything.
            if (link := response.links.get("next")) and link.get("results") != "false":
                # Only its query: behind a proxy a service often names another host.
                query = httpx.URL(link["url"]).params
                following = {name: query.get_list(name) for name in query}
            elif number := response.headers.get("X-Next-Page"):
                following = {"page": number}
            if not items or httpx.QueryParams(params | following) == httpx.QueryParams(params):
                return
            params |= following

    def listed(self, response: httpx.Response, key: str = "") -> list[dict[str, Any]]:
        data = self.parsed(response)
        items = data.get(key) if key and isinstance(data, dict) else data
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise self.unexpected()
        return items

    def items(self, path: str, key: str = "", **params: Any) -> list[dict[str, Any]]:
        return [item for page in self.pages(path, key, **params) for item in page]

    def download(self, path: str) -> bytes:
        """Download a file, following redirects to other hosts without the credentials."""
        return self.send("GET", path, anywhere=True).content

    @waiting()
    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        params: Mapping[str, Any] | None = None,
        *,
        anywhere: bool = False,
        repeatable: bool = False,
        at_most_once: bool = False,
    ) -> httpx.Response:
        """Send a request, retrying temporary failures where that is safe.

        A write that failed may still have happened, so it is retried only if it was rate limited or
        is `repeatable`. With `at_most_once`, even a 503 counts as possibly done, because a proxy
        may answer 503 after it has passed the request on. `anywhere` allows redirects to other
        hosts.
        """
        given = {name: value for name, value in (params or {}).items() if value is not None}
        url = httpx.URL(self.base_url + path).copy_merge_params(given)
        pauses, ends = iter(RETRY_SECONDS), time.monotonic() + self.patience * self.timeout
        while True:
            response = None
            try:
                return self._checked(response := self._followed(method, url, body, anywhere))
            except ServiceError as error:
                if at_most_once and response and response.is_server_error:
                    error.may_have_acted = True
                    raise
                pause = next(pauses, None)
                is_limited = isinstance(error, RateLimited)
                may_repeat = is_limited or repeatable or method == "GET"
                if pause is None or not error.is_passing or not may_repeat:
                    raise
                if isinstance(error, RateLimited):
                    pause = max(0, (error.until - datetime.now(UTC)).total_seconds())
                if pause > LONGEST_WAIT_SECONDS or time.monotonic() + pause >= ends:
                    raise
                time.sleep(pause)

    def _followed(
        self, method: str, url: httpx.URL, body: object, anywhere: bool
    ) -> httpx.Response:
        home, is_home = _origin(url), True
        for _ in range(MAX_REDIRECTS + 1):
            response = self._once(method, url, body, self.credentials() if is_home else {})
            if not response.has_redirect_location or method != "GET":
                break
            url = url.join(response.headers["Location"])
            is_home = is_home and _origin(url) == home
            if not is_home and not anywhere:
                break
        return response

    def _once(
        self, method: str, url: httpx.URL, body: object, headers: Mapping[str, str]
    ) -> httpx.Response:
        # httpx's own limit is for each read, so a slow trickle would never meet it.
        content, deadline = bytearray(), time.monotonic() + self.patience * self.timeout
        sent: dict[str, Any] = {"content" if isinstance(body, bytes) else "json": body}
        try:
            with self.client.stream(method, url, headers=headers, **sent) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_FILE_BYTES:
                        limit = MAX_FILE_BYTES >> 20
                        raise ServiceError(f"{self.service} sent more than {limit} MiB.", 413)
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Unreachable(f"{self.service} cannot be reached: {error}") from None
        except httpx.TimeoutException:
            raise ServiceError(f"{self.service} did not answer in time.") from None
        except (httpx.LocalProtocolError, UnicodeError):
            raise ServiceError(f"The token for {self.service} has odd characters.", 401) from None
        except httpx.HTTPError as error:
            raise ServiceError(f"{self.service} cannot be reached: {error}") from None
        response.headers.pop("Content-Encoding", None)
        return httpx.Response(
            response.status_code, headers=response.headers, content=bytes(content)
        )

    def is_limited(self, response: httpx.Response) -> bool:
        """Override this for a service that reports its rate limit inside a successful response."""
        return False

    def _checked(self, response: httpx.Response) -> httpx.Response:
        status = response.status_code
        if response.is_success:
            if self.is_limited(response):
                seconds = _wait_named(response.headers)
                raise RateLimited(self.service, USUAL_WAIT_SECONDS if seconds is None else seconds)
            return response
        if (seconds := _wait_asked(response)) is not None:
            raise RateLimited(self.service, seconds)
        hint = {
            401: "The credentials are wrong or have expired.",
            403: "The credentials lack a permission.",
            404: "It does not exist, or the credentials may not see it.",
        }.get(status, "It has moved. Check the URL." if response.is_redirect else "")
        said = "" if response.text.lstrip().startswith("<") else " ".join(response.text.split())
        message = f"{self.service} answered {status}. {hint} {redact(storable(said))[:300]}"
        raise ServiceError(" ".join(message.split()), status)


def reads_answers(method: Method) -> Method:
    """Decorate a client's method so that a response of the wrong shape raises `ServiceError`."""

    @wraps(method)
    def returning(client: Http, *args: Any, **kwargs: Any) -> Any:
        with reading(client):
            return method(client, *args, **kwargs)

    @wraps(method)
    def yielding(client: Http, *args: Any, **kwargs: Any) -> Iterator[Any]:
        with reading(client):
            yield from method(client, *args, **kwargs)

    return cast(Method, yielding if inspect.isgeneratorfunction(method) else returning)


@contextmanager
def reading(client: Http) -> Iterator[None]:
    """Like `reads_answers`, for a block of code."""
    try:
        yield
    except SHAPE_ERRORS as error:
        log.exception("An answer from %s could not be read", client.service)
        said = f"{client.service} gave an answer that ocr-web cannot read. The log says more."
        raise ServiceError(said) from error


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _wait_asked(response: httpx.Response) -> float | None:
    if (status := response.status_code) not in (403, 429, 503):
        return None
    if (seconds := _wait_named(response.headers)) is not None:
        return seconds
    is_limit = status == 429 or (status == 403 and "rate limit" in response.text)
    return USUAL_WAIT_SECONDS if is_limit else None


def _wait_named(headers: httpx.Headers) -> float | None:
    if (after := headers.get("Retry-After", "")).isdecimal():
        return float(after[:9])
    with suppress(ValueError):
        return parsedate_to_datetime(after).timestamp() - time.time()
    for prefix in "X-RateLimit", "RateLimit", "X-Sentry-Rate-Limit":
        reset = headers.get(f"{prefix}-Reset", "")
        if headers.get(f"{prefix}-Remaining") == "0" and reset.isdecimal():
            return max(1, int(reset[:12]) - time.time())
    return None
