"""The address that coding agents connect to."""

from django import template
from django.urls import reverse

from reviews.web.actions import public_url

register = template.Library()


@register.simple_tag(takes_context=True)
def mcp_url(context: template.Context) -> str:
    return public_url(context["request"], reverse("mcp"))
