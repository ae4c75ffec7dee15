"""Read a guide the way that the tests of this folder need it."""

from knowledge.queries.guide.compose import guide_for


def entries(repo, section, folder=""):
    return next((one.items for one in guide_for(repo, folder).sections if one.key == section), [])


def titles(repo, section, folder=""):
    return [item.title for item in entries(repo, section, folder)]
