"""The files that `ocr-web init` writes."""
