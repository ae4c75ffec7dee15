"""Git over HTTP, for a stand-in that has checked the credentials itself."""

import os
import subprocess
from urllib.parse import urlencode

from tests.loopback import Reply


def serve_git(request, folder, path):
    env = {
        "PATH": os.environ["PATH"],
        "GIT_PROJECT_ROOT": str(folder),
        "GIT_HTTP_EXPORT_ALL": "1",
        "REMOTE_USER": "x-access-token",
        "REQUEST_METHOD": request.method,
        "PATH_INFO": path,
        "QUERY_STRING": urlencode(request.query),
        "CONTENT_TYPE": request.headers["Content-Type"] or "",
        "HTTP_CONTENT_ENCODING": request.headers["Content-Encoding"] or "",
    }
    how = {"env": env, "input": request.body, "capture_output": True}
    output = subprocess.run(["git", "http-backend"], check=False, **how).stdout
    head, _, body = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Reply(body, int(headers.pop("Status", "200")[:3]), headers)
