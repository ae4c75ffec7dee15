"""A real Gitea on loopback, as an OpenID provider and as a forge."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.servers import eventually

PASSWORD = "pass-1234-x"
CONFIG = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 5
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, api):
        self.api, self.url = api, str(api.base_url).removesuffix("/api/v1/")

    def call(self, method, path, **body):
        answer = self.api.request(method, path, json=body or None).raise_for_status()
        return answer.json() if answer.content else None

    def add_person(self, name):
        said = {"username": name, "email": f"{name}@example.test", "password": PASSWORD}
        self.call("POST", "admin/users", **said, must_change_password=False)

    def add_team(self, organisation, name):
        """Gives the path of its members."""
        self.call("POST", "orgs", username=organisation)
        rights = {"permission": "read", "units": ["repo.code"]}
        team = self.call("POST", f"orgs/{organisation}/teams", name=name, **rights)
        return f"teams/{team['id']}/members"

    def register(self, callback):
        """Gives the client's id and secret."""
        said = {"name": "ocr-web", "redirect_uris": [callback], "confidential_client": True}
        client = self.call("POST", "user/applications/oauth2", **said)
        return client["client_id"], client["client_secret"]


@contextmanager
def running_gitea():
    if not (program := shutil.which("gitea")):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("These tests need Gitea, and there is none on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Gitea refuses to run as root, and nobody else can enter pytest's own folders.
    owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    as_owner = {} if os.getuid() else {"user": "nobody", "group": owner.pw_gid, "extra_groups": []}
    with tempfile.TemporaryDirectory(prefix="ocr-web-gitea-") as folder:
        (config := Path(folder, "app.ini")).write_text(CONFIG.format(port=port))
        for path in folder, config:
            os.chown(path, owner.pw_uid, -1)
        command = [program, "-w", folder, "-C", f"{folder}/custom", "-c", str(config)]
        env = {"PATH": os.environ["PATH"], "HOME": folder, "USER": owner.pw_name}
        how = {"env": env, "cwd": folder, "stdout": subprocess.DEVNULL, **as_owner}
        admin = f"--admin --username root --email root@example.test --password {PASSWORD}"
        for words in "migrate", f"admin user create {admin} --must-change-password=false":
            subprocess.run([*command, *words.split()], check=True, **how)
        address, login = f"http://127.0.0.1:{port}/api/v1/", ("root", PASSWORD)
        with (
            subprocess.Popen([*command, "web"], **how) as process,
            httpx.Client(base_url=address, auth=login, timeout=60, trust_env=False) as api,
        ):
            try:
                eventually(lambda: _answers(process, api))
                yield Gitea(api)
            finally:
                process.kill()


def _answers(process, api):
    assert process.poll() is None, "Gitea has stopped."
    with suppress(httpx.TransportError):
        return api.get("version").is_success
