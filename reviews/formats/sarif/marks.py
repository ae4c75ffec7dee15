"""The keys that ocr-web adds to SARIF's property bags, so that it can re-import its own files."""

# On a run: the results that must not become alerts. GitHub makes one of every entry in `results`.
HIDDEN = "ocr-web/hiddenResults"
# On a result: its suppression is our noise filter's, which is nobody's verdict.
HELD_BACK = "ocr-web/heldBack"
# On a result: GitHub needs a file and a line, and these stand in for what the finding lacks.
NO_FILE = "ocr-web/noFile"
NO_LINE = "ocr-web/noLine"
# On a result in a run that several reviewers share.
REVIEWER = "ocr-web/reviewer"
