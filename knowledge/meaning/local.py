"""A sentence model from the Hugging Face hub or a folder, run on this machine's CPU."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from knowledge.meaning import converting
from knowledge.meaning.choice import fingerprint, weights_version
from reviews.domain.errors import UserError

# Texts of similar length go together, because a batch is padded to its longest.
_BATCH = 8
# Embedding is background work, so it leaves the other cores to pages.
_THREADS = 1


def converted_folder(model: str, cache_folder: Path) -> Path:
    """Where the model is once it has been prepared. The folder exists only when it is whole."""
    return cache_folder / fingerprint(model, weights_version(model))


def prepare(model: str, cache_folder: Path) -> Path:
    """Download and convert the model, unless that has been done."""
    target = converted_folder(model, cache_folder)
    if target.exists():
        return target
    cache_folder.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            # It has one name, so that the next try clears what a killed one left.
            shutil.rmtree(draft := target.with_suffix(".new"), ignore_errors=True)
            draft.mkdir()
            converting.convert(_source(model), draft)
            draft.rename(target)
    return target


def _source(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    if model.startswith((".", "~")) or Path(model).is_absolute():
        raise UserError("There is no such folder.")
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(model, allow_patterns=[*converting.NEEDED, *converting.OPTIONAL]))


class LocalModel:
    """An embedding model that CTranslate2 runs in this process."""

    def __init__(self, model: str, cache_folder: Path) -> None:
        folder = prepare(model, cache_folder)
        self._shape = converting.Shape.model_validate_json((folder / converting.SHAPE).read_bytes())
        self.dimensions = self._shape.dimensions
        tokenizer = Tokenizer.from_file(folder / converting.TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(self._shape.max_tokens)
        self._tokenizer = tokenizer.compile()
        self._encoder = ctranslate2.Encoder(str(folder), intra_threads=_THREADS)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text."""
        numbered = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda row: len(numbered[row]))
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            output = self._encoder.forward_batch([numbered[row] for row in rows])
            for row, states in zip(rows, np.array(output.last_hidden_state), strict=True):
                pooled = 1 if self._shape.pools_first_token else len(numbered[row])
                vectors[row] = states[:pooled].mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
