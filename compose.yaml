# Put OCR_WEB_SECRET_KEY and POSTGRES_PASSWORD in a file named .env; see docs/deployment.md.
x-app: &app
  build:
    context: .
    args:
      EXTRAS: ${EXTRAS:-mcp,postgres,redis}
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://ocr:${POSTGRES_PASSWORD:?set it in .env}@postgres/ocr
    CELERY_BROKER_URL: redis://redis/0
    OCR_WEB_SECRET_KEY: ${OCR_WEB_SECRET_KEY:?set it in .env}
    OCR_WEB_PUBLIC_URL: ${OCR_WEB_PUBLIC_URL:-http://localhost:8000}
    OCR_WEB_BEHIND_PROXY: ${OCR_WEB_BEHIND_PROXY:-false}
    # For search by meaning; see docs/meaning.md.
    OCR_WEB_EMBEDDING_MODEL: ${OCR_WEB_EMBEDDING_MODEL:-}
    OCR_WEB_EMBEDDING_URL: ${OCR_WEB_EMBEDDING_URL:-}
    OCR_WEB_EMBEDDING_KEY: ${OCR_WEB_EMBEDDING_KEY:-}
    # For sign-on; see docs/sign-on.md. An empty one counts as unset.
    OCR_WEB_OIDC_ISSUER: ${OCR_WEB_OIDC_ISSUER:-}
    OCR_WEB_OIDC_CLIENT_ID: ${OCR_WEB_OIDC_CLIENT_ID:-}
    OCR_WEB_OIDC_CLIENT_SECRET: ${OCR_WEB_OIDC_CLIENT_SECRET:-}
    OCR_WEB_OIDC_NAME: ${OCR_WEB_OIDC_NAME:-}
    OCR_WEB_OIDC_SCOPES: ${OCR_WEB_OIDC_SCOPES:-}
    OCR_WEB_OIDC_GROUPS_CLAIM: ${OCR_WEB_OIDC_GROUPS_CLAIM:-}
    OCR_WEB_GITHUB_URL: ${OCR_WEB_GITHUB_URL:-}
    OCR_WEB_GITHUB_CLIENT_ID: ${OCR_WEB_GITHUB_CLIENT_ID:-}
    OCR_WEB_GITHUB_CLIENT_SECRET: ${OCR_WEB_GITHUB_CLIENT_SECRET:-}
    OCR_WEB_GITLAB_URL: ${OCR_WEB_GITLAB_URL:-}
    OCR_WEB_GITLAB_CLIENT_ID: ${OCR_WEB_GITLAB_CLIENT_ID:-}
    OCR_WEB_GITLAB_CLIENT_SECRET: ${OCR_WEB_GITLAB_CLIENT_SECRET:-}
  volumes: [caches:/data]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *app
    command: [serve, --host, 0.0.0.0, --only, web]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
  worker:
    <<: *app
    command: [serve, --only, worker]
  beat:
    <<: *app
    command: [serve, --only, beat]
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: ocr
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, ocr]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  caches:
  database:
