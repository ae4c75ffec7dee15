"""The limits that an upload form states."""

from django import template
from django.conf import settings

from reviews.domain.limits import MAX_FILE_BYTES

register = template.Library()


@register.simple_tag
def upload_limits() -> dict[str, int | None]:
    return {
        "files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "file_mib": MAX_FILE_BYTES >> 20,
        # The web server takes a request of this size.
        "request_mib": 2 * MAX_FILE_BYTES >> 20,
    }
