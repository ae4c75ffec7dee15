"""A stand-in for an embeddings endpoint, which the `meaning` fixture serves."""

import random
import re
from functools import lru_cache

from knowledge.meaning.encoders import TRIAL_TEXT
from knowledge.meaning.scale import PAIRS
from tests.loopback import Loopback, Reply

# The remarks that set a model's scale share two words of three with their partners, and no more.
_OF_THE_SCALE = {
    text: f"first{number} second{number} own{number}x{side}"
    for number, pair in enumerate(PAIRS)
    for side, text in enumerate(pair)
}


@lru_cache(maxsize=10_000)
def _direction(word, dimensions):
    numbers = random.Random(word)
    return [numbers.gauss(0, 1) for _ in range(dimensions)]


class FakeEmbeddings(Loopback):
    """A text's vector is the sum of its words', and two words' vectors are unrelated.

    `alike("leak", "泄漏")` gives words, or phrases, one meaning. It must come before filling.
    On its scale, closeness is about 1.5 times the cosine.
    """

    def __init__(self):
        super().__init__()
        self.dimensions, self.max_texts, self.max_chars = 256, 2048, 30_000
        self.texts, self._same = [], {}
        self.routes["POST /v1/embeddings"] = self.embed

    @property
    def environment(self):
        """For a command or a server."""
        return {"OCR_WEB_EMBEDDING_URL": f"{self.url}/v1", "OCR_WEB_EMBEDDING_MODEL": "stand-in"}

    @property
    def documents(self):
        """The texts that it has embedded, less those by which the model is tried."""
        return [text for text in self.texts if text not in _OF_THE_SCALE and text != TRIAL_TEXT]

    def alike(self, first, *others):
        self._same |= {other.lower(): first.lower() for other in others}

    def vector(self, text):
        text = _OF_THE_SCALE.get(text, text).lower()
        for other, first in self._same.items():
            text = re.sub(rf"(?<![a-z]){re.escape(other)}(?![a-z])", f" {first} ", text)
        words = re.findall(r"\w+", text) or [text]
        directions = [_direction(word, self.dimensions) for word in words]
        return [round(sum(numbers), 3) for numbers in zip(*directions, strict=True)]

    def embed(self, request):
        texts = request.json["input"]
        if len(texts) > self.max_texts or not all(0 < len(t) <= self.max_chars for t in texts):
            return Reply({"error": {"message": "Invalid 'input'.", "type": "invalid_request"}}, 400)
        self.texts += texts
        data = [{"index": n, "embedding": self.vector(text)} for n, text in enumerate(texts)]
        # The API gives the order by `index` alone.
        return {"object": "list", "model": request.json["model"], "data": data[::-1]}
