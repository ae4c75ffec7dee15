"""The MCP tool."""

from contextvars import ContextVar
from typing import Any

from knowledge.asking import service
from knowledge.asking.service import Asker, Inquiry

# On standard input there is no token. Over HTTP, each request sets its own caller.
_LOCAL_AGENT = Asker("mcp", "mcp")
caller: ContextVar[Asker] = ContextVar("caller", default=_LOCAL_AGENT)


def ask(question: str, repo: str = "") -> dict[str, Any]:
    """Have the server's model answer a question, such as why something was decided.

    It reads only the top search results, which come back as `sources` with their conclusions.
    Each claim has a quotation that was found in its source, with who said it and when.

    If `status` is `waiting`, call again with the same arguments, which costs nothing more.
    `no_answer` means that the results hold none. `unchecked` and `failed` are the model's faults.
    """
    return service.ask_briefly(Inquiry(caller.get(), question, repo)).as_json()
