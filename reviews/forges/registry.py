"""The forges. A new one is a folder beside this file and an entry in `FORGES`."""

from reviews.forges.gitea.spec import GITEA
from reviews.forges.github.spec import GITHUB
from reviews.forges.gitlab.spec import GITLAB

FORGES = {spec.kind: spec for spec in (GITHUB, GITLAB, GITEA)}

# Later forges imitate the JSON of earlier ones, so their readers are tried first.
READERS = tuple(reader for spec in reversed(FORGES.values()) for reader in spec.readers)
# A repository may have no connection to say which forge its git source is on.
REQUEST_REFS = tuple(dict.fromkeys(spec.request_refs for spec in FORGES.values()))
