"""Write a policy into CodeRabbit's `.coderabbit.yaml`."""

from reviews.domain.policy.modes import named_mode
from reviews.domain.policy.schema import Policy
from reviews.formats.targets.notes import replaced
from reviews.formats.targets.translate import asked, excludes, pages, pieces, rooted
from reviews.formats.targets.workspace import Workspace

LABEL = "CodeRabbit"
ENFORCED = "ignore_files", "mute by paths alone"
MAX_INSTRUCTION_CHARS = 20_000


def path_in(files: Workspace) -> str:
    names = ".coderabbit.yaml", ".coderabbit.yml"
    return next((name for name in names if name in files.paths), names[0])


def write(policy: Policy, files: Workspace) -> None:
    path, general = path_in(files), asked(policy, "coderabbit", with_paths=False)
    texts = [("**/*", page) for page in pages(general, MAX_INSTRUCTION_CHARS)]
    texts += [
        (glob, piece)
        for entry in policy.prompts.paths
        for glob in rooted(entry.path)
        for piece in pieces(entry.prompt, MAX_INSTRUCTION_CHARS)
    ]
    profile = {"light": "chill", "deep": "assertive"}.get(named_mode(policy).strength)
    if profile and (theirs := files.their_value(path, "reviews.profile")) not in (None, profile):
        files.notes.append(replaced(path, "reviews.profile", theirs, profile))
    wanted = {
        "reviews.profile": profile,
        "reviews.path_filters": [f"!{glob}" for glob in excludes(policy, "coderabbit")],
        "reviews.path_instructions": [{"path": glob, "instructions": text} for glob, text in texts],
    }
    # Otherwise a first file replaces the settings made on CodeRabbit's own site.
    is_ours = any(wanted.values()) and (
        not files.text(path) or files.has_written(path, "inheritance")
    )
    files.write_settings(path, {"inheritance": is_ours or None, **wanted})
