"""The sentence for each action in the audit log. Add a row here when you log a new action."""

from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Wording(NamedTuple):
    """How to say one action. An action may have several, and the first that fits is used."""

    action: str
    sentence: "StrOrPromise"
    detail: str = r"(?P<more>.*)"
    """A regular expression for the entry's stored detail.

    Its named groups fill the sentence, and the group `more` is shown under the sentence.
    """


_NAME = r"(?P<name>.+)"
_PAIR = r"(?P<name>.+): (?P<other>.+)"
_ROLE = r"(?P<role>\w+)(?:, (?P<more>.*))?"

WORDINGS = (
    # Verdicts
    Wording(
        "verdict.set",
        _("%(who)s gave the verdict “%(verdict)s” to these findings."),
        r"(?P<verdict>\w+): (?P<more>.*)",
    ),
    Wording(
        "verdict.undo",
        _("%(who)s undid the manual verdict on these findings."),
        r"undone: (?P<more>.*)",
    ),
    Wording(
        "category.set",
        _("%(who)s put these findings in the category “%(category)s”."),
        r"(?P<category>[^:]+): (?P<more>.*)",
    ),
    Wording("category.undo", _("%(who)s undid a change of category.")),
    Wording(
        "spot_check.draw", _("%(who)s started spot check %(name)s."), r"(?P<name>\d+): (?P<more>.*)"
    ),
    Wording(
        "spot_check.extend",
        _("%(who)s added findings to spot check %(name)s."),
        r"(?P<name>\d+): (?P<more>.*)",
    ),
    Wording(
        "spot_check.answer",
        _("%(who)s gave an answer in spot check %(name)s."),
        r"(?P<name>\d+): (?P<more>.*)",
    ),
    Wording(
        "spot_check.undo",
        _("%(who)s undid an answer in spot check %(name)s."),
        r"(?P<name>\d+): (?P<more>.*)",
    ),
    Wording("reviewer.set", _("%(who)s corrected a reviewer's kind or name.")),
    Wording("reviewer.reset", _("%(who)s removed the correction of the reviewer %(name)s."), _NAME),
    Wording("price.set", _("%(who)s set a reviewer's price.")),
    Wording("price.remove", _("%(who)s removed the price of %(name)s."), _NAME),
    # Policies
    Wording(
        "policy.save", _("%(who)s saved %(name)s of the policy."), r"(?P<name>v\d+) ?(?P<more>.*)"
    ),
    Wording(
        "policy.publish",
        _("%(who)s published %(name)s of the policy."),
        r"(?P<name>v\d+) ?(?P<more>.*)",
    ),
    Wording(
        "policy.allow_default",
        _("%(who)s allowed publishing straight to the default branch."),
        r"True",
    ),
    Wording(
        "policy.allow_default",
        _("%(who)s forbade publishing straight to the default branch."),
        r"False",
    ),
    Wording("policy.adopt", _("%(who)s imported the reviewers' config files into the policy.")),
    Wording(
        "policy.dismiss_offer",
        _("%(who)s dismissed the offer to import the reviewers' config files."),
        r"True",
    ),
    Wording(
        "policy.dismiss_offer",
        _("%(who)s brought back the offer to import the reviewers' config files."),
        r"False",
    ),
    Wording("prompt.draft", _("%(who)s asked for a prompt draft.")),
    Wording("prompt.retry", _("%(who)s retried a prompt draft.")),
    Wording("prompt.edit", _("%(who)s edited a prompt draft.")),
    Wording("prompt.try", _("%(who)s prepared an experiment for a prompt draft.")),
    Wording("prompt.approve", _("%(who)s approved a prompt draft.")),
    Wording("prompt.undo", _("%(who)s undid the approval of a prompt draft.")),
    Wording("experiment.start", _("%(who)s started an experiment.")),
    Wording("experiment.cancel", _("%(who)s cancelled an experiment.")),
    Wording("experiment.verdict", _("%(who)s set the verdict of a finding from an experiment.")),
    # The bot and moderation
    Wording("bot.switch", _("%(who)s changed the bot's settings.")),
    Wording("bot.review", _("%(who)s asked the bot to review pull request %(name)s."), _NAME),
    Wording("bot.dismiss", _("%(who)s dismissed one of the bot's findings.")),
    Wording("moderation.switch", _("%(who)s changed how a reviewer is moderated.")),
    Wording(
        "moderation.sample",
        _("%(who)s changed the share of comments that moderation leaves visible."),
    ),
    Wording("moderation.undo", _("%(who)s asked for a comment to be unfolded.")),
    Wording(
        "moderation.undo_rule",
        _("%(who)s stopped a rule from folding comments, and undid its folds."),
    ),
    Wording("moderation.resume_rule", _("%(who)s let a rule fold comments again.")),
    # Knowledge
    Wording("decision.save", _("%(who)s saved a decision.")),
    Wording("decision.propose", _("%(who)s proposed a decision.")),
    Wording("decision.remove", _("%(who)s deleted a decision.")),
    Wording("pattern.save", _("%(who)s saved the pattern %(name)s."), _NAME),
    Wording("pattern.remove", _("%(who)s deleted the pattern %(name)s."), _NAME),
    Wording("note.pin", _("%(who)s added a note to the guide.")),
    Wording("note.remove", _("%(who)s removed a note from the guide.")),
    Wording("guide.hide", _("%(who)s hid an entry of the guide.")),
    Wording("guide.show", _("%(who)s showed a hidden entry of the guide again.")),
    Wording("guide.reword", _("%(who)s reworded an entry of the guide.")),
    Wording("guide.restore", _("%(who)s restored the original wording of an entry of the guide.")),
    Wording("guide.move", _("%(who)s moved an entry of the guide.")),
    Wording("guide.reset_order", _("%(who)s reset the order of a section of the guide.")),
    Wording("guide.discard", _("%(who)s discarded edits to the guide.")),
    Wording("guide.undo", _("%(who)s undid an edit to the guide.")),
    Wording("guide.propose", _("%(who)s asked a model to reword an entry of the guide.")),
    Wording("guide.publish", _("%(who)s published the guide.")),
    Wording("ask.send", _("%(who)s sent a question to the model %(name)s."), _NAME),
    # Sources and connections
    Wording("source.add", _("%(who)s added a repository.")),
    Wording("source.configure", _("%(who)s changed a repository's settings.")),
    Wording("source.restrict", _("%(who)s restricted %(name)s to its teams."), _NAME),
    Wording("source.open", _("%(who)s opened %(name)s to everyone who logs in."), _NAME),
    Wording("source.remove", _("%(who)s deleted the repository %(name)s."), _NAME),
    Wording("upload.correct", _("%(who)s corrected an upload.")),
    Wording("upload.remove", _("%(who)s removed an upload.")),
    Wording("connection.save", _("%(who)s saved the connection %(name)s."), _NAME),
    Wording("connection.remove", _("%(who)s deleted the connection %(name)s."), _NAME),
    Wording(
        "connection.attach", _("%(who)s set the forge that a repository's pull requests come from.")
    ),
    Wording(
        "connection.follow",
        _("%(who)s chose an organisation to follow, or changed how it is followed."),
    ),
    Wording("connection.unfollow", _("%(who)s stopped following an organisation.")),
    Wording(
        "connection.discard",
        _("%(who)s discarded the failed calls to other services (%(name)s)."),
        r"(?P<name>\d+)",
    ),
    Wording("ticket.create", _("%(who)s asked for a Jira ticket for the finding %(name)s."), _NAME),
    Wording("error.decide", _("%(who)s reviewed a match between an error and a finding.")),
    Wording("error.replace", _("%(who)s replaced the details of an error.")),
    Wording("error.remove", _("%(who)s deleted an error.")),
    Wording("backup.restore", _("%(who)s restored the backup %(name)s."), _NAME),
    # People and tokens
    Wording("person.invite", _("%(who)s invited a new %(role)s."), _ROLE),
    Wording(
        "person.invite_cancel", _("%(who)s cancelled the invitation of a new %(role)s."), _ROLE
    ),
    Wording("person.join", _("%(who)s joined with the %(role)s role."), _ROLE),
    Wording("person.access", _("%(who)s deactivated %(name)s."), r"(?P<name>.+): deactivated"),
    Wording(
        "person.access",
        _("%(who)s made %(name)s an active %(role)s."),
        r"(?P<name>.+): (?P<role>\w+)",
    ),
    Wording(
        "person.limit",
        _("%(who)s removed the repository limit of %(name)s."),
        r"(?P<name>[^,]+), no longer limited",
    ),
    Wording(
        "person.limit",
        _("%(who)s changed the repository limit of %(name)s."),
        r"(?P<name>[^,]+), (?P<more>.*)",
    ),
    Wording("person.password", _("%(who)s changed their password."), r".*"),
    Wording("person.reset", _("%(who)s made a password reset link for %(name)s."), _NAME),
    Wording(
        "person.reset_cancel", _("%(who)s cancelled the password reset link for %(name)s."), _NAME
    ),
    Wording("person.reset_done", _("%(who)s set a new password with a reset link."), r".*"),
    Wording("token.create", _("%(who)s created a token.")),
    Wording(
        "token.hand_over",
        _("%(who)s handed the token %(name)s over to %(other)s."),
        r"(?P<name>.+) to (?P<other>\S+)",
    ),
    Wording("token.revoke", _("%(who)s revoked the token %(name)s."), _NAME),
    # Teams
    Wording(
        "team.create",
        _("%(who)s created the team %(name)s, which gives the %(role)s role."),
        r"(?P<name>.+) \((?P<role>\w+)\)",
    ),
    Wording("team.rename", _("%(who)s renamed a team.")),
    Wording(
        "team.role",
        _("%(who)s changed the role of the team %(name)s to %(role)s."),
        r"(?P<name>.+): \w+ → (?P<role>\w+)",
    ),
    Wording("team.add_person", _("%(who)s added %(other)s to the team %(name)s."), _PAIR),
    Wording("team.remove_person", _("%(who)s removed %(other)s from the team %(name)s."), _PAIR),
    Wording(
        "team.add_repo", _("%(who)s gave the repository %(other)s to the team %(name)s."), _PAIR
    ),
    Wording(
        "team.remove_repo",
        _("%(who)s took the repository %(other)s from the team %(name)s."),
        _PAIR,
    ),
    Wording("team.delete", _("%(who)s deleted the team %(name)s."), r"(?P<name>.+) \(\w+\)"),
    # Sign-on
    Wording("sign_on.options", _("%(who)s changed who can log in.")),
    Wording("sign_on.rule_add", _("%(who)s added a group rule.")),
    Wording("sign_on.rule_remove", _("%(who)s removed a group rule.")),
    Wording(
        "sign_on.team_join",
        _("%(who)s added %(other)s to the team %(name)s."),
        r"(?P<other>\S+): (?P<name>.+)",
    ),
    Wording(
        "sign_on.team_leave",
        _("%(who)s removed %(other)s from the team %(name)s."),
        r"(?P<other>\S+): (?P<name>.+)",
    ),
    Wording(
        "sign_on.link",
        _("%(who)s linked a provider's login to the account %(name)s."),
        r"(?P<name>\S+): (?P<more>.*)",
    ),
    Wording(
        "sign_on.unlink",
        _("%(who)s unlinked a provider's login from the account %(name)s."),
        r"(?P<name>\S+): (?P<more>.*)",
    ),
    Wording("sign_on.login_link", _("%(who)s made a one-time login link for %(name)s."), _NAME),
    Wording("sign_on.login_link_used", _("%(who)s logged in with a one-time link."), r".*"),
    Wording("sign_on.move", _("%(who)s moved a provider's logins and rules to its new URL.")),
    # Digests
    Wording("digest.add", _("%(who)s subscribed to a digest.")),
    Wording("digest.change", _("%(who)s changed a digest.")),
    Wording("digest.send", _("%(who)s asked for an extra digest for %(name)s."), _NAME),
    Wording("digest.remove", _("%(who)s unsubscribed %(name)s from a digest."), _NAME),
)
