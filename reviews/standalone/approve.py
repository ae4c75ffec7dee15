"""Record a Review-Status for the current commit, as a new, empty commit on top of it."""

from argparse import ArgumentParser, Namespace

from reviews.domain.links.issue_keys import issue_keys
from reviews.gateways.git import changes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--status",
        choices=["approved", "pending", "rejected"],
        default="approved",
        help="the status to record; default: %(default)s",
    )
    parser.add_argument("--note", default="", metavar="TEXT", help="what was checked, or why")


def run(options: Namespace) -> int:
    head = changes.commit_named("HEAD")
    # With its tickets, so that they follow the status.
    keys = [
        key for key in issue_keys(changes.here("log", "-1", "--format=%s", head)) if "#" not in key
    ]
    person = changes.here("var", "GIT_AUTHOR_IDENT").rpartition(">")[0] + ">"
    status = ": ".join(filter(None, [options.status, " ".join(options.note.split())]))
    subject = " ".join([*keys, f"Review of {head[:10]}: {options.status}"])
    trailers = [f"Review-Status: {status}", f"Review-Of: {head}"]
    trailers += [f"Reviewed-by: {person}"] if options.status == "approved" else []
    print(changes.add_empty_commit("\n".join([subject, "", *trailers, ""]), head))
    return 0
