"""A form applies the fields that its person changed, and shows a clash."""

from django import forms
from django.http import QueryDict

from reviews.web.changes.edits import EditForm
from reviews.web.fields import Lines, line, prose, secret_field

OPENED = {"title": "Old", "text": "a\nb", "paths": ["x", "y"], "on": True, "token": "hush"}
AS_SENT = {"title": "Old", "text": "a\r\nb", "paths": "x\r\ny", "on": "on"}


class NoteForm(EditForm):
    title = line("Title")
    text = prose("Text")
    paths = Lines(required=False)
    on = forms.BooleanField(required=False)
    token = secret_field("Token")


def sent(shown, typed, theirs):
    data = QueryDict(mutable=True)
    data.update(AS_SENT | typed | {"loaded": shown["loaded"].value() if shown else ""})
    return NoteForm(data, initial=OPENED | theirs)


def test_changes_to_different_fields_both_stay():
    theirs = {"text": "theirs", "paths": ["y", "z"], "on": False}
    form = sent(NoteForm(initial=OPENED), {"title": "Mine"}, theirs)
    assert form.is_valid()
    assert form.cleaned_data == theirs | {"title": "Mine", "token": ""}


def test_a_clash_shows_both_values_and_saving_again_keeps_the_typed_one():
    form = sent(NoteForm(initial=OPENED), {"title": "Mine"}, {"title": "Theirs"})
    assert "“Theirs”" in form.errors["title"][0] and form["title"].value() == "Mine"
    again = sent(form, {"title": "Mine"}, {"title": "Theirs"})
    assert again.is_valid() and again.cleaned_data["title"] == "Mine"
    assert "“Third”" in sent(form, {"title": "Mine"}, {"title": "Third"}).errors["title"][0]


def test_the_same_change_by_both_is_no_clash():
    assert sent(NoteForm(initial=OPENED), {"title": "Same"}, {"title": "Same"}).is_valid()


def test_a_script_that_names_no_starting_point_sets_every_field():
    form = sent(None, {}, {"title": "Theirs"})
    assert form.is_valid() and form.cleaned_data["title"] == "Old"


def test_a_secret_is_not_written_into_the_page():
    assert "hush" not in str(NoteForm(initial=OPENED))
