FROM python:3.12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/*
COPY . /src
# Adding `meaning` makes the server download a model; see docs/meaning.md.
ARG EXTRAS=mcp,postgres,redis
RUN pip install --no-cache-dir -c /src/constraints.txt "/src[${EXTRAS}]" \
    && useradd --create-home --uid 1000 ocr \
    && install -d -o ocr -m 700 /data
USER ocr
ENV OCR_WEB_HOME=/data OCR_WEB_LOG_FORMAT=json
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["ocr-web"]
CMD ["serve", "--host", "0.0.0.0"]
