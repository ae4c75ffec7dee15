"""The app's Django configuration. It installs the counting triggers after every migration."""

from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        post_migrate.connect(_after_migrating, sender=self)


def _after_migrating(**details: Any) -> None:
    from reviews.services.schema import finish_migrating

    finish_migrating()
