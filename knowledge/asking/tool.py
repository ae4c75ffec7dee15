"""Ask as an MCP tool. The function's docstring is the description that agents are shown."""

from contextvars import ContextVar
from typing import Any

from knowledge.asking import service
from knowledge.asking.service import Asker, Inquiry

# On standard input there is no token. Over HTTP, each request sets its own caller.
_LOCAL_AGENT = Asker("mcp", "mcp")
caller: ContextVar[Asker] = ContextVar("caller", default=_LOCAL_AGENT)


def ask(question: str, repo: str = "") -> dict[str, Any]:
    """Ask a question about the team's review history, such as why something was decided.

    A model on the server reads the top search results and writes a short answer as `claims`. Each
    claim has a quotation that was found in its source, with who said it and when. The search
    results come back as `sources`. Check `status`:

    - `answered`: read `claims`, and check that each quotation supports its claim.
    - `waiting`: call again with the same arguments. This does not start another model call.
    - `no_answer`: the model found no answer in the results.
    - `unchecked` or `failed`: the model gave no usable answer. Use the search tool instead.
    """
    return service.ask_briefly(Inquiry(caller.get(), question, repo)).as_json()
