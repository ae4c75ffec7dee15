"""Template filters for the messages that follow a change."""

from django import template

from reviews.web.changes.undo import undo_of

register = template.Library()
register.filter("undo", undo_of)
