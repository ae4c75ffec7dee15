from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.utils.timezone import now


def describe_stored_rows(apps: Any, schema_editor: Any) -> None:
    """Mark the errors whose time is not known, and list the tickets that were created."""
    Incident, Delivery, Mention = (
        apps.get_model("reviews", name) for name in ("Incident", "Delivery", "Mention")
    )
    Incident.objects.filter(title="", issue_id="", release="", frames=[]).update(has_time=False)
    Incident.objects.filter(occurred_at__gt=now()).update(has_time=False, occurred_at=now())
    creations = Delivery.objects.filter(kind="ticket_create")
    creations.filter(result="", attempts__gt=0, state="pending").update(unanswered_at=now())
    rows = creations.exclude(result="").values_list("finding__repo", "finding", "result", "due_at")
    Mention.objects.bulk_create(
        Mention(repo_id=repo, place="created", ref=finding, key=key, at=at)
        for repo, finding, key, at in rows
    )
    _check_constraints(schema_editor)


def drop_new_rows(apps: Any, schema_editor: Any) -> None:
    Delivery = apps.get_model("reviews", "Delivery")
    Delivery.objects.filter(models.Q(connection=None) | models.Q(kind="error_ask")).delete()
    apps.get_model("reviews", "Mention").objects.filter(place="created").delete()
    _check_constraints(schema_editor)


def _check_constraints(schema_editor: Any) -> None:
    """PostgreSQL alters no table while checks of its rows are still deferred."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0005_uploads"),
    ]

    operations = [
        migrations.CreateModel(
            name="FormerProject",
            fields=[
                ("key", models.CharField(max_length=10, primary_key=True, serialize=False)),
                ("site_url", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="delivery",
            name="unanswered_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="incident",
            name="has_time",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="connection",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="deliveries",
                to="reviews.connection",
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="kind",
            field=models.CharField(
                choices=[
                    ("ticket_read", "read a ticket"),
                    ("ticket_link", "link a ticket"),
                    ("ticket_move", "move a ticket"),
                    ("ticket_create", "create a ticket"),
                    ("error_read", "look up an error"),
                    ("error_ask", "look up an error for a viewer"),
                    ("error_match", "match an error"),
                    ("error_link", "link an error"),
                    ("alert", "send an alert"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="mention",
            name="place",
            field=models.CharField(
                choices=[
                    ("commit", "Commit"),
                    ("request", "Request"),
                    ("finding", "Finding"),
                    ("branch", "Branch"),
                    ("created", "Created"),
                ],
                max_length=8,
            ),
        ),
        migrations.CreateModel(
            name="ForgeFault",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "part",
                    models.CharField(
                        choices=[("threads", "pull requests"), ("artifacts", "CI artifacts")],
                        max_length=10,
                    ),
                ),
                ("error", models.TextField()),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="faults",
                        to="reviews.connection",
                    ),
                ),
                (
                    "repo",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="forge_faults",
                        to="reviews.repository",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("repo", "part"), name="forge_fault_once")
                ],
            },
        ),
        migrations.RunPython(describe_stored_rows, drop_new_rows),
    ]
