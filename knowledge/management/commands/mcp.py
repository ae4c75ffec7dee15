"""`ocr-web mcp`: serve the knowledge base to a coding agent."""

from importlib.util import find_spec
from typing import Any

from reviews.domain.errors import UserError
from reviews.management import base


class Command(base.Command):
    help = "Serve the knowledge base to a coding agent, read-only, over MCP on standard input."

    def run(self, **options: Any) -> None:
        if not find_spec("mcp"):
            raise UserError(
                "This needs the MCP SDK. Run `pip install '.[mcp]'` in ocr-web's clone."
            )
        from knowledge.agents import server

        server().run("stdio")
