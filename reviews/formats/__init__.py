"""Parsers and writers for every file format. They work on bytes and records, without Django.

To follow an import, start with `registry`, which detects a file's format and calls its reader.
`intake` checks and redacts the file first, and `parsing` has the helpers that readers share. The
readers are in `reports`, in `threads` and `bots` for pull request comments, and in `config` and
`team_files` for settings. `output` and `targets` write files.
"""
