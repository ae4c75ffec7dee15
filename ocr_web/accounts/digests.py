"""Generate the secrets in tokens and links, and the hashes that are stored in their place.

"Digest" means a hash here. The summaries that are sent by e-mail are in `ocr_web.digests`.
"""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> str:
    """Hash a secret for storage. A fast hash is enough, since 192 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
