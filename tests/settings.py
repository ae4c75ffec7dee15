"""The product's settings with a throwaway data folder, so that no check touches a real one."""

import atexit
import os
import shutil
import tempfile

from ocr_web.environment import VARIABLES

for _name in VARIABLES:
    os.environ.pop(_name, None)
if _url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = _url
os.environ["OCR_WEB_HOME"] = tempfile.mkdtemp(prefix="ocr-web-tests-")
os.environ["OCR_WEB_REVIEWERS"] = os.devnull
# Even where the meaning extra is installed, no test or command of a test downloads a model.
os.environ["OCR_WEB_EMBEDDING_MODEL"] = "off"
atexit.register(shutil.rmtree, os.environ["OCR_WEB_HOME"], ignore_errors=True)

from ocr_web.settings import *  # noqa: E402, F403
from ocr_web.settings import DATABASES, HOME  # noqa: E402

# Commands that tests start as processes keep their data in their own folder.
os.environ.pop("DATABASE_URL", None)

if not _url:
    # In a file, so that threads lock and wait as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

REQUESTS_PER_MINUTE = 0
DATABASES["default"]["CONN_MAX_AGE"] = 0
BROKER_URL = "memory://"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client lists the static files anew.
WHITENOISE_AUTOREFRESH = True
