"""`ocr-web serve`: open the port, print the server's URL, and supervise its processes."""

import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from knowledge.meaning.choice import chosen
from ocr_web.accounts.people import first_admin_link
from ocr_web.home import remember_address
from ocr_web.supervisor import Child, become_supervisor, supervise
from reviews.domain.errors import UserError
from reviews.management import base
from reviews.management.new_repository import warn_if_new_and_open
from reviews.models import Job, Repository
from reviews.services import jobs
from reviews.services.repositories import register

ROLES = "web", "worker", "beat"
_EVERY_ADDRESS = "0.0.0.0", "::", ""


class Command(base.Command):
    help = "Run ocr-web: the web server, a worker for background jobs, and their scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "sources", metavar="SOURCE", nargs="*", help="a path or git URL to add and sync"
        )
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
        )
        parser.add_argument(
            "--port",
            type=int,
            default=8000,
            help="the port to listen on (default: 8000); 0 picks a free port",
        )
        parser.add_argument(
            "--only",
            action="append",
            choices=ROLES,
            help="start only this part, on a server that is split over machines; may be repeated",
        )

    def run(self, **options: Any) -> None:
        roles = options["only"] or ROLES
        # With both, the scheduler is a thread of the worker: `worker beat`.
        children = []
        if "worker" in roles:
            children.append(Child("worker", arguments=("beat",) if "beat" in roles else ()))
        elif "beat" in roles:
            children.append(Child("beat"))
        listener = _listen(options["host"], options["port"]) if "web" in roles else None
        for source in options["sources"]:
            repo = register(source)
            jobs.enqueue(repo, Job.Kind.SYNC)
            warn_if_new_and_open(self, repo)
        if listener:
            children.insert(0, Child("web", (listener.fileno(),)))
            # Search by meaning needs vectors on each machine that answers searches.
            # The machine's worker computes them. With no worker, the web process does.
            if chosen():
                filler = children[1] if "worker" in roles else children[0]
                filler.arguments += ("vectors",)
            self._announce(options["host"], listener.getsockname()[1])
        connection.close()
        # A program that calls this command keeps its own process.
        if self._called_from_command_line:  # type: ignore[attr-defined]
            become_supervisor(children)
        supervise(children, self.warn)

    def _announce(self, host: str, port: int) -> None:
        """Record the server's address, allow its host name, and print what to do next."""
        shown = "127.0.0.1" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        if not settings.NAMED_HOSTS:
            # Whoever opens the server to a network means it to answer there, by any name.
            os.environ["OCR_WEB_ALLOWED_HOSTS"] = "*" if host in _EVERY_ADDRESS else shown
        remember_address(settings.HOME, local := f"http://{shown}:{port}")
        address = settings.PUBLIC_URL or local
        self.stdout.write(f"ocr-web is running at {address}/ (Ctrl-C stops it)")
        if link := first_admin_link():
            self.stdout.write(f"Create the admin account with this one-time link: {address}{link}")
            if not Repository.objects.exists():
                self.stdout.write("Then add a repository, or load the sample data to look around.")
        self.stdout.write(f"The data folder is {settings.HOME} (OCR_WEB_HOME changes it)")
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    """Open the listening socket in the parent process.

    A port that is in use then gives one clear error, and restarting the web process drops no
    connection.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        cause = os.strerror(code) if (code := getattr(error, "errno", 0) or 0) > 0 else error
        raise UserError(f"Cannot listen on {host}:{port}: {cause}. Try --port.") from error
