"""Settings. Whatever an operator may change comes from the environment; see docs/settings.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.http.request import split_domain_port

from ocr_web.environment import read_environment
from ocr_web.home import create_home, served_address, stored_secret_key

_given = read_environment(os.environ)

HOME = create_home(_given.home)
SECRET_KEY = _given.secret_key or stored_secret_key(HOME)
SEARCH_ENGINE = _given.search
CODE_WAIT_DAYS = _given.code_wait_days
JUDGE_URL, JUDGE_MODEL, JUDGE_KEY = _given.judge_url, _given.judge_model, _given.judge_key
JUDGE_TRIAL = _given.judge_trial
EMBEDDING_MODEL = _given.embedding_model
EMBEDDING_URL, EMBEDDING_KEY = _given.embedding_url, _given.embedding_key
ASK_WITH, ASK_PER_HOUR = _given.ask_with, _given.ask_per_hour
TRACE_DAYS = _given.trace_days
REQUESTS_PER_MINUTE = _given.requests_per_minute
CHANGE_FOLLOWERS = ["reviews.services.clones.sweep", "knowledge.services.indexing.catch_up"]
CHANGE_FOLLOWERS += ["knowledge.curating.following.follow_history"]
GUIDE_PUBLISHER = "knowledge.curating.publishing.publish_pending"
DECISION_PROPOSER = "knowledge.services.decisions.propose"

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
ROOT_URLCONF = "ocr_web.urls"
WSGI_APPLICATION = "ocr_web.wsgi.application"
USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_NAME, LANGUAGE_COOKIE_AGE = "ocr_web_language", 365 * 24 * 3600
LOCALE_PATHS = [_PACKAGE / "locale"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth.account",
    "allauth.socialaccount",
    "django_filters",
    "rest_framework",
    "reviews",
    "knowledge",
    "ocr_web",
    "ocr_web.accounts",
    "ocr_web.submissions",
    "ocr_web.teams",
    "ocr_web.sign_on",
    "ocr_web.digests",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "ocr_web.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "ocr_web.middleware.log_requests",
    "ocr_web.middleware.limit_rate",
    "ocr_web.teams.requests.ScopeRequests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "ocr_web.middleware.refuse_null_characters",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "ocr_web.middleware.LoginRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "ocr_web.middleware.ExplainOutages",
    "ocr_web.middleware.KnownRepository",
    "ocr_web.submissions.once.ActOnce",
    "ocr_web.submissions.held.SendHeldForms",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "reviews.web.context.site",
                "ocr_web.submissions.held.held_forms",
            ]
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
WHITENOISE_USE_FINDERS = True

# Database

_SQLITE = "django.db.backends.sqlite3"
_database: dict[str, Any] = _given.database or {"ENGINE": _SQLITE, "NAME": HOME / "db.sqlite3"}
if _database["ENGINE"] == _SQLITE:
    _database["ENGINE"] = "ocr_web.sqlite"
    _database["OPTIONS"] = {
        # A transaction that starts as a reader fails at once, without waiting, when it writes.
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        # An upload is acknowledged only once it is on disk, which in WAL mode takes FULL.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA cache_size=-32000; PRAGMA wal_autocheckpoint=10000; "
        # Each statement that fires a trigger keeps a journal, which would otherwise be a file.
        "PRAGMA temp_store=MEMORY; PRAGMA journal_size_limit=67108864",
    }
# A new connection starts with cold caches.
DATABASES = {"default": {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True, **_database}}

# Jobs

CELERY_APP = "ocr_web.celery.app"
BROKER_URL = _given.broker_url
PARALLEL_JOBS = _given.parallel_jobs
JOB_LEASE_SECONDS = _given.lease_seconds

CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}

# URLs

PUBLIC_URL = _given.public_url
# The base URL of links that are made outside a web request.
LINK_URL = PUBLIC_URL or served_address(HOME)
BEHIND_PROXY = _given.behind_proxy
NAMED_HOSTS = list(_given.allowed_hosts)
if PUBLIC_URL:
    NAMED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
ALLOWED_HOSTS = [".localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_PROXY else None
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if SESSION_COOKIE_SECURE else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SESSION_COOKIE_SECURE
# Only the proxy's header shows that a request used HTTPS. Without it, this redirect would loop.
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE and BEHIND_PROXY
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
# Browsers ignore this header on plain HTTP, and log an error for it on every page.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if SESSION_COOKIE_SECURE else None
# Cookies ignore ports, so the usual name would log people out of other Django sites on this host.
SESSION_COOKIE_NAME = "ocr_web_session"
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)

# Mail

_mail = _given.email or {}
EMAIL_HOST, EMAIL_PORT = _mail.get("EMAIL_HOST", ""), _mail.get("EMAIL_PORT", 25)
EMAIL_HOST_USER = _mail.get("EMAIL_HOST_USER") or ""
EMAIL_HOST_PASSWORD = _mail.get("EMAIL_HOST_PASSWORD") or ""
EMAIL_USE_TLS, EMAIL_USE_SSL = "EMAIL_USE_TLS" in _mail, "EMAIL_USE_SSL" in _mail
EMAIL_TIMEOUT = _given.email_timeout
DEFAULT_FROM_EMAIL = _given.email_from

# Forms

# The editor has room for every list of a policy at its longest.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 500
CSRF_FAILURE_VIEW = "ocr_web.submissions.refusals.stale_form"

# Accounts

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"
_VALIDATION = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATION}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_VALIDATION}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_VALIDATION}.CommonPasswordValidator"},
]

# Sign-on

SIGN_ON_PROVIDERS = _given.sign_on_providers()
# allauth talks to the providers and holds the links. None of its pages is routed.
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
SOCIALACCOUNT_ADAPTER = "ocr_web.sign_on.adapter.Adapter"
SOCIALACCOUNT_QUERY_EMAIL = True
SOCIALACCOUNT_REQUESTS_TIMEOUT = 5
SOCIALACCOUNT_STORE_TOKENS = False

# API

REST_FRAMEWORK = {
    # The first class decides that a request with no credentials is answered 401, not 403.
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "ocr_web.accounts.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["reviews.api.permissions.CanView"],
    "DEFAULT_PAGINATION_CLASS": "reviews.api.pagination.Pages",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "reviews.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "ocr-web",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["reviews.api.permissions.CanView"],
}

LOG_LEVEL = _given.log_level.upper()
_PER_REQUEST = "ERROR" if LOG_LEVEL == "WARNING" else LOG_LEVEL
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(name)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        },
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _given.log_format}},
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": LOG_LEVEL},
        # A 404, or a request that waited for a thread, is not news.
        "django.request": {"level": "ERROR"},
        # It would log the URLs of webhooks, which are credentials.
        "httpx": {"level": "WARNING"},
        "waitress.queue": {"level": _PER_REQUEST},
        # The answer itself says what to set.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
