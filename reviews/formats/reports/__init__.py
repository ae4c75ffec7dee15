"""Readers for reports and traces, with one module for each format.

Each module has `NAME`, `recognises` and `read`, and is listed in `formats.registry`. `code_quality`
is the shortest example, and `native` is ocr-web's own format.
"""
