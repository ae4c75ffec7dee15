"""SARIF helpers for the reader, `reports.sarif`, and for the writer. Start with the reader.

`rules` finds a result's rule and severity, `version1` upgrades SARIF 1.0, and `marks` names the
properties that ocr-web adds.
"""
