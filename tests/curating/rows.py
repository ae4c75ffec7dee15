"""Rows of the guide's own tables, for tests of the whole product."""

from knowledge.models import GuideEdit, GuidePublication


def plant_guide(repo, word):
    wording = {"title": word, "text": word, "author": word, "anchors": [[word, []]]}
    GuideEdit.objects.create(repo=repo, section="flagged", kind="reword", **wording)
    GuidePublication.objects.create(repo=repo, path=word, text=word, state="failed", error=word)
