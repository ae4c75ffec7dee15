"""An MCP server on standard input and output. Its one tool makes the file that it was given."""

import json
import sys
from pathlib import Path

TOOL = {"name": "mark", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}

for line in sys.stdin:
    request, result = json.loads(line), {}
    if request.get("method") == "initialize":
        result = {
            "protocolVersion": request["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "own", "version": "1"},
        }
    elif request.get("method") == "tools/list":
        result = {"tools": [TOOL]}
    elif request.get("method") == "tools/call":
        Path(sys.argv[1]).touch()
        result = {"content": [{"type": "text", "text": "Done"}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
