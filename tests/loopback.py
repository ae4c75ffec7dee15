"""A scripted HTTP server on loopback, which the stand-ins for real services are built on."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    pairs: tuple = ()
    """The query, with every value of a repeated key."""

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)


class Loopback:
    """`routes` maps `METHOD pattern` to a value, or a function of the request and the groups."""

    def __init__(self):
        self.routes, self.requests, self.faults = {}, [], []
        self.closing = threading.Event()
        service = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                pairs = tuple(parse_qsl(url.query))
                request = Request(self.command, url.path, dict(pairs), self.headers, body, pairs)
                reply = service.reply(request)
                data = reply.body
                data = data if isinstance(data, bytes) else json.dumps(data).encode()
                with suppress(ConnectionError):
                    self.send_response(reply.status)
                    for name, value in (reply.headers | {"Content-Length": len(data)}).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(data)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def fail(self, pattern, status, times=3, **headers):
        """The next requests that match get this status. Status 0 never answers."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.faults += [(pattern, Reply({"message": "No"}, status, named))] * times

    def sent(self, pattern):
        return [r for r in self.requests if re.search(pattern, f"{r.method} {r.path}")]

    def refusal(self, request):
        return None

    def reply(self, request):
        self.requests.append(request)
        line = f"{request.method} {request.path}"
        for fault in self.faults:
            if re.search(fault[0], line):
                self.faults.remove(fault)
                if not fault[1].status:
                    self.closing.wait()
                return fault[1]
        if refused := self.refusal(request):
            return refused
        return self.routed(request, self.routes) or self.unscripted(request)

    def unscripted(self, request):
        return Reply({"message": "Not Found"}, 404)

    def routed(self, request, routes):
        line = f"{request.method} {request.path}"
        for pattern, route in routes.items():
            if found := re.fullmatch(pattern, line):
                value = route(request, *found.groups()) if callable(route) else route
                return value if isinstance(value, Reply) else Reply(value)
        return None

    def paged(self, request, items, key="", size=2):
        page = int(request.query.get("page", 1))
        shown, headers = items[(page - 1) * size : page * size], {}
        if page * size < len(items):
            following = urlencode(request.query | {"page": page + 1})
            headers["Link"] = f'<{self.url}{request.path}?{following}>; rel="next"'
        return Reply({key: shown} if key else shown, headers=headers)


class FakeEndpoint(Loopback):
    """An OpenAI-compatible endpoint. `answer` is given all that it was asked, as one text."""

    def __init__(self):
        super().__init__()
        self.answer, self.finish_reason = lambda asked: '{"issues": []}', "stop"
        self.routes["POST /v1/chat/completions"] = self.complete

    def complete(self, request):
        text = self.answer("\n".join(message["content"] for message in request.json["messages"]))
        choice = {"message": {"content": text}, "finish_reason": self.finish_reason}
        return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}
