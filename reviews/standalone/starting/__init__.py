"""The files that `ocr-web init` writes. Start with `steps`, which `policy` and `hook` build on."""
