"""Get the chosen model ready to embed texts, for the vector cache or for a search."""

import shutil
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from django.conf import settings

from knowledge.meaning.choice import Choice
from reviews.domain.errors import UserError
from reviews.domain.redaction import redact

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# A search waits this long for an endpoint, and then goes on by words.
SEARCH_TIMEOUT_SECONDS = 2.0
TRIAL_TEXT = "Does the model work?"

_loading = threading.Lock()


class Encoder(Protocol):
    """Anything that turns texts into vectors: a local model or an endpoint."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]": ...


def _models() -> Path:
    return Path(settings.HOME, "models")


def for_filling(choice: Choice) -> Encoder:
    """Load the model for embedding documents. A first download and conversion can take minutes."""
    if choice.url:
        from knowledge.meaning.endpoint import Embeddings

        return Embeddings(choice.url, choice.model, choice.key)
    try:
        from knowledge.meaning.local import LocalModel, converted_folder
    except ImportError as error:
        raise UserError(f"The meaning extra is installed, but does not load: {error}") from error

    converted = converted_folder(choice.model, _models())
    was_converted = converted.exists()
    try:
        return LocalModel(choice.model, _models())
    # The hub's client, the tokenizer and the runtime each have errors of their own.
    except Exception as error:
        if was_converted:
            shutil.rmtree(converted)
            return for_filling(choice)
        cause = redact(str(error).strip().partition("\n")[0])[:300] or type(error).__name__
        raise UserError(f"The model {choice.model} cannot be loaded. {cause}") from error


def for_searching(choice: Choice) -> Encoder:
    """Get the cached model for queries.

    It is a separate instance, so no search waits for a batch.
    """
    with _loading:
        return _for_searching(choice)


@lru_cache(maxsize=1)
def _for_searching(choice: Choice) -> Encoder:
    if choice.url:
        from knowledge.meaning.endpoint import Embeddings

        endpoint = Embeddings(choice.url, choice.model, choice.key, SEARCH_TIMEOUT_SECONDS)
        endpoint.may_retry = False
        return endpoint
    from knowledge.meaning.local import LocalModel, converted_folder

    if not converted_folder(choice.model, _models()).exists():
        raise UserError(f"The model {choice.model} is missing from the data folder.")
    return LocalModel(choice.model, _models())


def check_dimensions(choice: Choice, given: int, stored: int) -> None:
    """Raise if the vectors' length has changed, which means that the model was replaced."""
    if stored and given != stored:
        raise UserError(
            f"The model {choice.model} now gives vectors of {given} numbers, and the stored ones "
            f"have {stored}. If it was replaced, delete “vectors” in the data folder."
        )
