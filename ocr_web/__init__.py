"""The Django project: everything that makes `reviews` and `knowledge` into a server for a company.

Start with `cli`, the `ocr-web` command. `settings` and `urls` put the apps together, and
`supervisor` and `processes` are what `serve` runs. The subpackages handle accounts, teams, sign-on,
digests and operations.
"""

import warnings

# Whoosh's source has invalid escape sequences. Python 3.12 and later print a warning for each when
# they compile it, which happens at the first command if the installer did not precompile it.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*\bwhoosh\b")
