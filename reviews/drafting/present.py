"""Read the "present" policy and prompts, which are those of the policy's draft."""

from reviews.domain.findings.taxonomy import Category
from reviews.domain.policy.schema import Data
from reviews.formats.config import policy_file
from reviews.models import Repository
from reviews.services.policy.change import up_to_date


def present_policy(repo: Repository) -> str:
    return up_to_date(repo).draft().layers.text


def prompt_in(policy: str, category: str) -> str:
    return policy_file.parse(policy).prompts.categories.get(Category(category), "")


def present_prompt(repo: Repository, category: str) -> str:
    return prompt_in(present_policy(repo), category)


def as_part(category: str, prompt: str) -> Data:
    """The fragment of a policy that sets this category's prompt."""
    return {"prompts": {"categories": {category: prompt}}}
