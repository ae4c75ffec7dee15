"""Let an upload be known again by its content, and keep when a misdated commit was first read."""

import hashlib
import zlib
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def describe_uploads(apps: Any, editor: Any) -> None:
    uploads = apps.get_model("reviews", "Artifact").objects.filter(origin="upload")
    for pk in list(uploads.filter(size__gt=0).values_list("pk", flat=True)):
        upload = uploads.get(pk=pk)
        content = zlib.decompress(upload.compressed) if upload.compressed else b""
        uploads.filter(pk=pk).update(
            fingerprint=hashlib.blake2b(content, digest_size=16).hexdigest(),
            tool=upload.runs.values_list("tool", flat=True).first() or "",
        )
    if editor.connection.vendor == "postgresql":
        # Indexes are made at the end of the migration, which needs all deferred checks done.
        editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [("reviews", "0004_publishing")]

    operations = [
        migrations.CreateModel(
            name="MisdatedCommit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha", models.CharField(max_length=64)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "repo",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="misdated",
                        to="reviews.repository",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("repo", "sha"), name="misdated_once")
                ]
            },
        ),
        migrations.AddField(
            model_name="artifact",
            name="fingerprint",
            field=models.CharField(blank=True, default="", max_length=32),
        ),
        migrations.AddField(
            model_name="artifact",
            name="tool",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddIndex(
            model_name="artifact",
            index=models.Index(fields=["repo", "fingerprint"], name="artifact_copies"),
        ),
        migrations.RunPython(describe_uploads, migrations.RunPython.noop),
    ]
