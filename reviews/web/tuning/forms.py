"""A form for each part of a policy. The policy's own models do the checking."""

from typing import Any, ClassVar

from django import forms
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ValidationError

from reviews.domain.findings.taxonomy import Category, Severity
from reviews.domain.policy import schema
from reviews.domain.policy.schema import Data
from reviews.domain.policy.values import Id
from reviews.formats.config.policy_file import cause_of
from reviews.web.fields import CATEGORIES, SEVERITIES, Lines, line, prose

USED_TWICE = _("This is used twice.")
NO_SUCH_MODE = _("There is no mode with this name.")


class _Choice(forms.ChoiceField):
    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        """Copy the field for a row's form, sharing its choices, which no row changes."""
        return forms.Field.__deepcopy__(self, memo)


class _Phrase(forms.CharField):
    def has_changed(self, initial: Any, data: Any) -> bool:
        """Compare without line breaks, since a browser drops them from a one-line field."""
        was, now = ("".join(str(text or "").splitlines()) for text in (initial, data))
        return was != now


def _choice(label: Any, choices: Any) -> forms.ChoiceField:
    return _Choice(label=label, choices=[("", _("not set")), *choices], required=False)


def _lines(label: Any, help_text: Any = "") -> Lines:
    return Lines(label=label, help_text=help_text, required=False)


def _number(label: Any, help_text: Any = "") -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, required=False, min_value=0)


def _several(label: Any, choices: Any) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(label=label, choices=choices, required=False, widget=widget)


class PartForm(forms.Form):
    model: ClassVar[type[BaseModel]]
    use_required_attribute = False

    def value(self) -> Data:
        """Return the form's values, leaving out those that are blank or at their default."""
        defaults = {name: field.default for name, field in self.model.model_fields.items()}
        return {
            name: value
            for name, value in self.cleaned_data.items()
            if value not in (None, "", []) and value != defaults.get(name)
        }

    def clean(self) -> None:
        try:
            if value := self.value():
                self.model.model_validate(value)
        except ValidationError as error:
            marked = set(self.errors)
            for fault in error.errors():
                name = "".join(map(str, fault["loc"][:1]))
                typed = f"{fault['input']}: " if len(fault["loc"]) > 1 else ""
                # A field that failed its own check is absent here, which is no second mistake.
                if name not in marked and (name or not marked):
                    self.add_error(name if name in self.fields else None, typed + cause_of(fault))


class FilterForm(PartForm):
    model = schema.NoiseFilter

    deny_phrases = _lines(
        _("Hide comments that contain"), _("One phrase per line. Letter case does not matter.")
    )
    ignore_files = _lines(
        _("Ignore files"), _("One gitignore pattern per line, such as *.lock or dist/**.")
    )
    ignore_patterns = _lines(
        _("Ignore code"),
        _("Hides comments on code that matches. One RE2 regular expression per line."),
    )
    min_severity = _choice(_("Minimum severity"), SEVERITIES)
    min_confidence = forms.FloatField(
        label=_("Minimum confidence"), help_text=_("From 0 to 1."), required=False
    )
    min_line_count = _number(_("Minimum change size"), _("In changed lines."))
    max_comment_length = _number(_("Maximum comment length"), _("In characters."))
    max_comments_per_pr = _number(
        _("Maximum comments"), _("Per pull request. The most severe are kept.")
    )
    max_nits = _number(_("Maximum nitpicks"), _("Low-severity comments per pull request."))
    require_actionable = forms.BooleanField(
        label=_("Hide comments that suggest no change"), required=False
    )
    allow_praise = forms.BooleanField(label=_("Show comments that only praise"), required=False)


class KeepForm(PartForm):
    model = schema.AlwaysKeep

    severity = _several(_("Severities"), SEVERITIES)
    category = _several(_("Categories"), CATEGORIES)

    @property
    def is_default(self) -> bool:
        return self.value() == {"severity": [Severity.CRITICAL], "category": [Category.SECURITY]}


class MuteForm(PartForm):
    model = schema.Mute

    category = _choice(_("Category"), CATEGORIES)
    reviewer = line(_("Reviewer"))
    rule = line(_("Rule"))
    paths = _lines(_("Paths"))
    phrase = _Phrase(label=_("Phrase"), required=False, strip=False)
    override_keep = forms.BooleanField(label=_("Override “Always keep”"), required=False)
    like = prose(_("Worded like this example"), rows=1)


class _NamedMode(schema.Mode):
    name: Id


class ModeForm(PartForm):
    model = _NamedMode

    name = line(_("Name"))
    strength = _choice(_("Strength"), [(word, word) for word in ("light", "standard", "deep")])
    when = _choice(_("When"), [(word, word) for word in ("always", "complex", "never")])
    min_changed_lines = _number(_("Lines that make a change complex"))
    fail_on = _choice(_("Severity that blocks a change"), SEVERITIES)
    require_agreement = forms.BooleanField(
        label=_("Block only when two reviewers agree"), required=False
    )
    paths = _lines(_("Paths"))
    branches = _lines(_("Branches"))
    reviewers = _lines(_("Reviewers"))
    prompt = prose(_("Prompt"))


class DefaultModeForm(forms.Form):
    default_mode = line(
        _("Default mode"), _("Used when a change does not meet any mode's conditions.")
    )


class PromptsForm(PartForm):
    model = schema.Prompts

    persona = prose(_("Persona"), _("Who the reviewer should be, and what tone it should take."))
    instructions = prose(_("Instructions"), _("Sent to the reviewer with every change."), rows=5)


class _CategoryPrompt(schema.Part):
    category: Category
    prompt: str


class CategoryPromptForm(PartForm):
    model = _CategoryPrompt

    category = _choice(_("Category"), CATEGORIES)
    prompt = prose(_("Prompt"))


class PathPromptForm(PartForm):
    model = schema.PathPrompt

    path = forms.CharField(label=_("Path"), required=False)
    prompt = prose(_("Prompt"))


class YamlForm(forms.Form):
    text = forms.CharField(
        label=schema.PATH,
        strip=False,
        required=False,
        widget=forms.Textarea(attrs={"rows": 30, "spellcheck": "false", "wrap": "off"}),
    )
