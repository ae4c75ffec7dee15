"""The database tables. Models hold data and constraints, and `services` write to them.

Start with `sources` (repositories and imported files) and `history` (findings, runs and commits).
Features that have their own package define their tables there, and this module re-exports them.
"""

from reviews.adoption.models import ConfigChange, OfferAnswer
from reviews.bot.models import Bot, BotCommand, BotFinding, BotRequest, BotRun
from reviews.drafting.models import PromptDraft
from reviews.inbox.models import WebhookEvent
from reviews.judge.models import JudgeCheck
from reviews.models.connections import Connection
from reviews.models.experiments import CachedReply, Experiment, Novelty, Sample
from reviews.models.history.amendments import Amendment
from reviews.models.history.commits import Commit, Note, Rename
from reviews.models.history.findings import Evidence, Finding, FindingKey, Occurrence
from reviews.models.history.runs import Run, TraceEvent
from reviews.models.history.staging import StagedFinding
from reviews.models.history.threads import Comment, Opinion, Posting, PullRequest
from reviews.models.links.incidents import Incident, Lead
from reviews.models.links.outbox import Delivery
from reviews.models.links.tickets import Mention, Ticket
from reviews.models.policies import PolicyVersion, Publication, Tuning
from reviews.models.sources import Artifact, Repository
from reviews.models.upkeep.audit import AuditEntry
from reviews.models.upkeep.changes import Change, ChangeCounter, Subject
from reviews.models.upkeep.jobs import Job
from reviews.models.upkeep.rollups import Rollup
from reviews.moderation.models import Act, ModeratedReviewer, Moderation, UndoneRule
from reviews.organisations.models import KnownProject, Organisation
from reviews.reviewers.models import Reviewer
from reviews.scorecard.models import Price
from reviews.spot_checks.models import SpotCheck, SpotPick, SpotPopulation

__all__ = [
    "Act",
    "Amendment",
    "Artifact",
    "AuditEntry",
    "Bot",
    "BotCommand",
    "BotFinding",
    "BotRequest",
    "BotRun",
    "CachedReply",
    "Change",
    "ChangeCounter",
    "Comment",
    "Commit",
    "ConfigChange",
    "Connection",
    "Delivery",
    "Evidence",
    "Experiment",
    "Finding",
    "FindingKey",
    "Incident",
    "Job",
    "JudgeCheck",
    "KnownProject",
    "Lead",
    "Mention",
    "ModeratedReviewer",
    "Moderation",
    "Note",
    "Novelty",
    "Occurrence",
    "OfferAnswer",
    "Opinion",
    "Organisation",
    "PolicyVersion",
    "Posting",
    "Price",
    "PromptDraft",
    "Publication",
    "PullRequest",
    "Rename",
    "Repository",
    "Reviewer",
    "Rollup",
    "Run",
    "Sample",
    "SpotCheck",
    "SpotPick",
    "SpotPopulation",
    "StagedFinding",
    "Subject",
    "Ticket",
    "TraceEvent",
    "Tuning",
    "UndoneRule",
    "WebhookEvent",
]
