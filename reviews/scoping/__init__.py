"""Access control for queries: every query sees only the repositories in the current scope.

Views therefore need no checks of their own to hide restricted repositories. Start with `current`,
which holds the scope. `rows` adds it to the SQL of every model that derives from `Scoped`.
"""
