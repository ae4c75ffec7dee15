"""Read from the settings which embedding model to use, and where its vectors go. Loads no model."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings

from knowledge.meaning import texts

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
_FOR_VECTORS = "numpy", "usearch"
_RUNTIME = "ctranslate2", "huggingface_hub", "ml_dtypes", "safetensors", "tokenizers"
_FOR_A_LOCAL_MODEL = _RUNTIME + _FOR_VECTORS


@dataclass(frozen=True)
class Choice:
    """The configured embedding model."""

    model: str
    folder: Path
    """Holds this model's vectors, so that those of two models are never compared."""
    url: str = field(default="", repr=False)
    """The endpoint's URL. If it is empty, the model runs on this machine."""
    key: str = field(default="", repr=False)

    @property
    def is_installed(self) -> bool:
        return _are_installed(_FOR_VECTORS if self.url else _FOR_A_LOCAL_MODEL)


def chosen() -> Choice | None:
    """Return the configured embedding model, or None when search by meaning is off."""
    model, url = settings.EMBEDDING_MODEL, settings.EMBEDDING_URL
    if model == "off" or not (model or _are_installed(_FOR_A_LOCAL_MODEL)):
        return None
    model = model or DEFAULT_MODEL
    name = fingerprint(model, url or weights_version(model), texts.VERSION)
    return Choice(model, Path(settings.HOME, "vectors", name), url, settings.EMBEDDING_KEY)


def weights_version(model: str) -> tuple[int, ...]:
    """Identify a local folder's weights by size and time, so that replacing them is noticed."""
    try:
        weights = Path(model, "model.safetensors").stat()
    except OSError:
        return ()
    return weights.st_size, weights.st_mtime_ns


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def _are_installed(modules: tuple[str, ...]) -> bool:
    return all(map(find_spec, modules))
