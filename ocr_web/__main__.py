"""Makes `python -m ocr_web` the same as the `ocr-web` command."""

import sys

from ocr_web.cli import main

sys.exit(main())
