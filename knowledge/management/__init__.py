"""The knowledge base's commands. Each module in `commands` is one `ocr-web` subcommand."""
