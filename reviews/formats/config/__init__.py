"""Read and edit config files: the policy file, and reviewers' YAML, TOML and JSON settings.

Start with `policy_file`, which parses and rewrites `.ocr/policy.yaml`. `yaml_text`, `toml_text` and
`json_text` each have `load`, and a `rewrite` that changes values but keeps the author's comments
and layout. The other `yaml_` modules and `entries` are their helpers. `other_settings` imports
other tools' files, and `starter_patterns` loads the built-in patterns.
"""
