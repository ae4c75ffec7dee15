"""The size limits on imported files and their contents. docs/sources.md documents them."""

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_NESTING = 100
MAX_FINDINGS_PER_FILE = 100_000
MAX_RUNS_PER_FILE = 10_000
# Of each kind in one file: top-level JSON values or lines, steps, comments and rules.
MAX_RECORDS = 250_000
MAX_DIFF_LINES = 2_000_000
# One JSON string, one line of a diff, or a whole report in Markdown.
MAX_TEXT_BYTES = 8 * 1024 * 1024
# The memory that reading a file may take, and the part of it that is still needed for storing it.
MAX_READING_BYTES = 300 * 1024 * 1024
MAX_KEPT_BYTES = 180 * 1024 * 1024
MAX_PROBLEMS_PER_FILE = 100
MAX_PATH_CHARS = 1000
# Paths are indexed, and a PostgreSQL index entry holds 2,704 bytes.
MAX_PATH_BYTES = 1200
MAX_NAME_CHARS = 200
# Database integers are 32 bits wide.
MAX_NUMBER = 2**31 - 1
# Of a source file that is read for the flagged code, and of the code that is kept.
MAX_SOURCE_BYTES = 4 * 1024 * 1024
MAX_CODE_LINES = 200
MAX_CODE_CHARS = 10_000
