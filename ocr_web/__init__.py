"""The Django project: settings, routes, processes, the command line and accounts."""

import warnings

# Whoosh's source has invalid escape sequences. Python 3.12 and later print a warning for each when
# they compile it, which happens at the first command if the installer did not precompile it.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*\bwhoosh\b")
