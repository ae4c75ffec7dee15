"""The output formats of `gate`, `review` and `merge`.

Start with `readable` (text and Markdown). `native` is ocr-web's JSON report, `interchange` is SARIF
and rdjson, and `terminal` makes any output safe to print.
"""
