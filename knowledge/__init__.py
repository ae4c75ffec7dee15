"""The knowledge base: search, decisions, patterns and the onboarding guide.

It is built on the history that the `reviews` app collects, and has the same layers: `models`,
`queries`, `services`, and `web`, `api` and `management` on top. Start with the feature you need:

- Search: `services/searching.py`, then `search/` and, for search by meaning, `meaning/`.
- Decisions and patterns: `services/decisions.py` and `services/patterns.py`.
- The guide: `queries/guide/compose.py`, and `curating/` for editing and publishing it.
- Recurring findings: `queries/groups.py`, then `similarity/`.
- Ask: `asking/service.py`.
- The MCP tools: `agents.py`.
"""
