"""Tell from an endpoint's token count that the model was given only part of a prompt.

Ollama drops what does not fit the model's context, and answers as if nothing had happened. The
only sign is a count that is lower than any tokenizer could give for the text.
"""

import re

# Tokenizers split text at about these places before they look at their vocabulary: a word, three
# digits, three letters of a script without spaces, or a run of punctuation.
_PIECE = re.compile(r"[A-Za-z]+|\d{1,3}|[^\W\d_]{1,3}|[^\w\s]+")
MOST_BYTES_PER_TOKEN = 6
# No context is this small. Some servers count only what their cache did not already hold.
SMALLEST_CONTEXT = 256


def fewest_tokens(text: str, bytes_per_token: int = MOST_BYTES_PER_TOKEN) -> int:
    """A count that is safely below the true one, in any language."""
    return min(len(_PIECE.findall(text)), len(text.encode()) // bytes_per_token)


def was_cut(system: str, user: str, counted: int, cached: int = 0) -> bool:
    """Whether the endpoint's token count shows that it cut the prompt short.

    `counted` is its count for the prompt, which may or may not include `cached`.
    """
    if counted < SMALLEST_CONTEXT:
        return False
    # A cut leaves a whole context or half of one, give or take the few tokens that are kept.
    # A whole prompt rarely has such a count, so a smaller shortfall is enough to tell.
    if min(counted % 512, -counted % 512) <= 8 and cached <= counted:
        return counted < fewest_tokens(system + user, MOST_BYTES_PER_TOKEN - 1)
    # Requests share their instructions, so a server may have cached those and not said so.
    return counted + cached < fewest_tokens(user)
