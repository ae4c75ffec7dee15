"""Encrypt credentials for storage, with a key that is derived from the server's secret key."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from reviews.domain.errors import UserError


def _cipher() -> Fernet:
    key = salted_hmac("ocr-web.vault", "credentials", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))


def seal(secret: str) -> str:
    """Encrypt a secret. An empty secret stays empty."""
    return _cipher().encrypt(secret.encode()).decode() if secret else ""


def unseal(sealed: str) -> str:
    """Decrypt a stored secret. Raise `UserError` if the server's secret key has changed."""
    try:
        return _cipher().decrypt(sealed).decode() if sealed else ""
    except InvalidToken as error:
        raise UserError(
            "A stored credential was encrypted under another secret key. Enter it again."
        ) from error
