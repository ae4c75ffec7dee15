"""An OpenAI-compatible embeddings endpoint, such as Ollama's `/v1`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reviews.gateways.chat import ModelService
from reviews.gateways.http import SHAPE_ERRORS, ServiceError
from reviews.gateways.scanner import cleaned

# Servers limit the number of texts in a request and the length of each, and say so with these.
_MAY_BE_TOO_MUCH = 400, 413, 422
# No model is too small for this, so a refusal of such a text has another cause.
_SHORT_CHARS = 100
MAX_DIMENSIONS = 8192


class Embeddings(ModelService):
    """The client for an HTTP service that turns texts into vectors."""

    path = "/embeddings"
    may_retry = True

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text. A refused request is retried in smaller pieces."""
        return self._as_unit_rows(self._in_pieces([cleaned("note", text) for text in texts]))

    def _in_pieces(self, texts: list[str]) -> list[object]:
        try:
            return self._ask(texts)
        except ServiceError as error:
            is_least = len(texts) == 1 and len(texts[0]) <= _SHORT_CHARS
            if is_least or error.status not in _MAY_BE_TOO_MUCH:
                raise
        if half := len(texts) // 2:
            return self._in_pieces(texts[:half]) + self._in_pieces(texts[half:])
        return self._in_pieces([texts[0][: len(texts[0]) // 2]])

    def _ask(self, texts: list[str]) -> list[object]:
        body = {"model": self.model, "input": texts, "encoding_format": "float"}
        answer = self.parsed(self.send("POST", self.route, body, repeatable=self.may_retry))
        try:
            # The order is given by `index`, which some servers leave out.
            found = {row.get("index", n): row["embedding"] for n, row in enumerate(answer["data"])}
            return [found[n] for n in range(len(texts))]
        except SHAPE_ERRORS:
            raise self.unexpected() from None

    def _as_unit_rows(self, rows: list[object]) -> NDArray[np.float32]:
        try:
            with np.errstate(all="raise", under="ignore"):
                vectors = np.array(rows, np.float32)
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        except (*SHAPE_ERRORS, ArithmeticError):
            pass
        else:
            is_flat = vectors.ndim == 2 and 0 < vectors.shape[1] <= MAX_DIMENSIONS
            if is_flat and np.isfinite(vectors).all():
                return vectors
        raise ServiceError(
            f"{self.service} gave vectors that cannot be compared. Each must have the same count "
            f"of numbers, at most {MAX_DIMENSIONS:,}, and not all of them zero."
        )
