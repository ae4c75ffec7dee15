"""Build JSON-RPC errors, which MCP clients show to their users. This works without the SDK."""

from django.http import JsonResponse

PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603


def rpc_error(message: str, status: int, code: int | None = None) -> JsonResponse:
    code = code or (INTERNAL_ERROR if status >= 500 else INVALID_REQUEST)
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}
    return JsonResponse(body, status=status, json_dumps_params={"ensure_ascii": False})
