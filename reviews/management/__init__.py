"""The app's commands, which `ocr_web.cli` offers as `ocr-web COMMAND`.

Start with `base`, which every command derives from. `commands` has one module for each command.
"""
