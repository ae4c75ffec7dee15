"""CodeRabbit."""

from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.schema import Policy
from reviews.formats.targets.translate import excludes, guidance, pieces, rooted
from reviews.formats.targets.workspace import Workspace

LABEL = "CodeRabbit"
ENFORCED = "ignore_files", "modes"
MAX_INSTRUCTION_CHARS = 20_000


def write(policy: Policy, files: Workspace) -> None:
    names = ".coderabbit.yaml", ".coderabbit.yml"
    path = next((name for name in names if name in files.paths), names[0])
    general = guidance(policy, with_paths=False)
    is_ours = general and (not files.text(path) or files.has_written(path, "inheritance"))
    texts = [
        ("**/*", general),
        *((g, e.prompt) for e in policy.prompts.paths for g in rooted(e.path)),
    ]
    profile = {"light": "chill", "deep": "assertive"}.get(named_mode(policy).strength)
    wanted = {
        # Otherwise a first file replaces the settings made on CodeRabbit's own site.
        "inheritance": True if is_ours else None,
        "reviews.profile": profile,
        "reviews.path_filters": [f"!{glob}" for glob in excludes(policy)],
        "reviews.path_instructions": [
            {"path": glob, "instructions": piece}
            for glob, text in texts
            for piece in pieces(text, MAX_INSTRUCTION_CHARS)
        ],
    }
    files.write_settings(path, wanted if general else {})
