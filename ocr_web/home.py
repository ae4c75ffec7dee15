"""Create the data folder, and keep the secret key and the server's last address in it."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.exceptions import ImproperlyConfigured


def create_home(home: Path) -> Path:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(home, error) from None
    return home


def stored_secret_key(home: Path) -> str:
    """Return the secret key from the data folder, generating it on first use."""
    path = home / "secret_key"
    try:
        if not path.exists():
            _publish(path, secrets.token_urlsafe(48))
        key = path.read_text(errors="replace").strip()
    except OSError as error:
        raise _unusable(home, error) from None
    if not key:
        raise ImproperlyConfigured(f"{path} is empty. Restore it, or delete it to get a new key.")
    return key


def remember_address(home: Path, address: str) -> None:
    """Record the server's address, so that commands and workers write links to the right port."""
    (home / "address").write_text(f"{address}\n")


def served_address(home: Path) -> str:
    """Return the address on which a server last listened, or the default address."""
    path = home / "address"
    return (path.read_text().strip() if path.exists() else "") or "http://127.0.0.1:8000"


def _publish(path: Path, key: str) -> None:
    """Write the key file, unless another process has already written one.

    A hard link is atomic and never replaces a file, so processes that race agree on one key.
    """
    with NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(f"{key}\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)


def _unusable(home: Path, error: OSError) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"The data folder {home} cannot be used: {error.strerror}. Set OCR_WEB_HOME to another."
    )
