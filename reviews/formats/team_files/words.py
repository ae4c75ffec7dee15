"""The sentences of an import's report. A page translates them, and a command prints them."""

from reviews.domain.translation import gettext_noop

NO_PLACE = gettext_noop("A policy has no such setting.")
UNKNOWN_VALUE = gettext_noop("This setting does not accept that value.")
HIDES_NOTHING = gettext_noop("This value hides nothing, so it needs no rule.")
NO_SUCH_RULE = gettext_noop(
    "This pattern cannot be written as a gitignore rule, which is what a policy uses."
)
INCLUDES = gettext_noop("This chooses files to review, and a policy only names files to leave out.")
NO_SEVERITY = gettext_noop(
    "No severity matches a score below 7. Even “medium” would hide more comments than this does."
)
NOT_APPLIED = gettext_noop("Without applyTo, Copilot does not use this file in a review.")
NOT_FOR_REVIEW = gettext_noop("The file is kept from Copilot's code review by excludeAgent.")
SHADOWED = gettext_noop("An earlier rule matches the same files, so ocr never uses this one.")
IN_ANOTHER_FILE = gettext_noop("The text is in another file, which you can import by itself.")
MATCHES_NOTHING = gettext_noop("For this reviewer, a pattern that ends in a slash matches no file.")
DISAGREE = gettext_noop(
    "The files differ, and a policy has one value for all reviewers, so each keeps its own."
)
TOO_MUCH = gettext_noop("A policy has at most 500 entries in a list and 256 KiB in all.")

FILES_FOR_ALL = gettext_noop(
    "In the policy, the paths that this file excludes are left out for every reviewer."
)
LIMITS_FOR_ALL = gettext_noop(
    "In the policy, this file's comment limit or minimum severity applies to every reviewer. Look "
    "at the back-test before you publish."
)
ONE_COMMAND = gettext_noop(
    "In PR-Agent, the comment limit applies only to /review, and the score only to /improve. In "
    "the policy, both apply to all comments."
)
TOP_ONLY = gettext_noop(
    "A pattern without a folder, such as *.lock, was taken for the top folder only, as /*.lock. "
    "Remove that slash in the policy if you meant every folder."
)
FIRST_MATCH = gettext_noop(
    "For each file, ocr uses only the first rule that matches. A policy uses all that match."
)
READ_IN_PART = gettext_noop(
    "Copilot's review reads only the first 4,000 characters of this file. All of it was taken."
)
FOLDER_UNKNOWN = gettext_noop(
    "This text now applies to all files. If it is meant for one folder only, move it to a prompt "
    "for that path."
)
