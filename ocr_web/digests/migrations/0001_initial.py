import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import ocr_web.digests.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("reviews", "0021_bot"),
        ("teams", "0002_organisations_and_inbox"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_limited", models.BooleanField(default=False)),
                (
                    "frequency",
                    models.CharField(
                        choices=[("weekly", "Every Monday"), ("daily", "Every day")],
                        default="weekly",
                        max_length=8,
                    ),
                ),
                ("language", models.CharField(default="en", max_length=10)),
                ("address", models.EmailField(blank=True, max_length=254)),
                (
                    "secret",
                    models.CharField(
                        default=ocr_web.digests.models.new_secret, max_length=32, unique=True
                    ),
                ),
                ("since", models.DateTimeField()),
                ("covered_until", models.DateTimeField()),
                (
                    "channel",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="reviews.connection",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "repos",
                    models.ManyToManyField(blank=True, related_name="+", to="reviews.repository"),
                ),
                (
                    "team",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="teams.team",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Mailing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("is_extra", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "waiting"),
                            ("sent", "sent"),
                            ("skipped", "skipped"),
                            ("failed", "failed"),
                        ],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("unanswered", models.PositiveIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("tried_at", models.DateTimeField(blank=True, null=True)),
                ("cause", models.TextField(blank=True)),
                ("counted", models.JSONField(blank=True, default=list)),
                (
                    "subscription",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mailings",
                        to="digests.subscription",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "indexes": [models.Index(fields=["state", "due_at"], name="mailing_due")],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("subscription", "end", "is_extra"), name="mailing_once"
                    )
                ],
            },
        ),
    ]
