"""Findings gain a placement and an account. The next sync reads the stored threads again."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0015_counts_by_repository"),
    ]

    operations = [
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("thread_id", models.CharField(max_length=200)),
                ("post_id", models.CharField(blank=True, max_length=200)),
                (
                    "placement",
                    models.CharField(
                        choices=[("inline", "inline"), ("body", "body"), ("report", "report")],
                        max_length=8,
                    ),
                ),
                ("pull_request", models.PositiveIntegerField(blank=True, null=True)),
                ("reviewer", models.CharField(max_length=200)),
                ("by_person", models.BooleanField(default=False)),
                ("posted_at", models.DateTimeField()),
                ("commit", models.CharField(blank=True, max_length=200)),
                ("path", models.TextField(blank=True)),
                ("line_start", models.PositiveIntegerField(blank=True, null=True)),
                ("line_end", models.PositiveIntegerField(blank=True, null=True)),
                ("words", models.CharField(max_length=32)),
                ("title", models.TextField(blank=True)),
                ("code", models.CharField(blank=True, max_length=32)),
                ("is_repeat", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Reviewer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200, unique=True)),
                ("account", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("ai", "ai"), ("tool", "tool"), ("human", "human")], max_length=8
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
            ],
        ),
        migrations.AddField(
            model_name="comment",
            name="author",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="comment",
            name="kind",
            field=models.CharField(
                choices=[
                    ("inline", "inline"),
                    ("review", "review"),
                    ("conversation", "conversation"),
                    ("entry", "entry"),
                    ("annotation", "annotation"),
                ],
                default="inline",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="unread",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="finding",
            name="account",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="finding",
            name="deleted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="finding",
            name="placement",
            field=models.CharField(
                choices=[("inline", "inline"), ("body", "body"), ("report", "report")],
                default="report",
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="change",
            name="subject",
            field=models.CharField(
                choices=[
                    ("commit", "Commit"),
                    ("note", "Note"),
                    ("finding", "Finding"),
                    ("run", "Run"),
                    ("request", "Request"),
                    ("decision", "Decision"),
                    ("pattern", "Pattern"),
                    ("pin", "Pin"),
                    ("repository", "Repository"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddIndex(
            model_name="comment",
            index=models.Index(
                condition=models.Q(("unread", True)), fields=["repo"], name="comment_unread"
            ),
        ),
        migrations.AddField(
            model_name="posting",
            name="finding",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="postings",
                to="reviews.finding",
            ),
        ),
        migrations.AddField(
            model_name="posting",
            name="repo",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="postings",
                to="reviews.repository",
            ),
        ),
        migrations.AddIndex(
            model_name="posting",
            index=models.Index(
                fields=["repo", "pull_request"], name="reviews_pos_repo_id_9ba57f_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="posting",
            constraint=models.UniqueConstraint(fields=("repo", "thread_id"), name="posting_once"),
        ),
    ]
