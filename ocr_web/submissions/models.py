"""The tables of forms that were just handled or are waiting for a login. Backups omit both."""

from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """Records that a form was received, and stores its response in case it is sent again."""

    key = models.CharField(max_length=64, unique=True)
    person = models.BigIntegerField(db_index=True)
    # Empty while the first request is still running.
    answer = models.TextField(blank=True)
    # The answer was a whole page, which a reload asks for by sending the form again.
    is_page = models.BooleanField(default=False)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key


class HeldForm(models.Model):
    """A form that arrived after its session had ended, kept until the person has logged in."""

    browser = models.CharField(max_length=64, db_index=True)
    # The page that showed the form, and the address that the form posts to.
    page = models.TextField()
    action = models.TextField()
    sealed_fields = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.action
