"""Send a page's form as a browser would."""

from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.name, self.in_textarea = [], "", False

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append({})
        elif tag in ("input", "select", "textarea") and self.forms and "name" in given:
            self.name, self.in_textarea = given["name"], tag == "textarea"
            if given.get("type") != "checkbox" or "checked" in given:
                self.forms[-1][self.name] = given.get("value") or ""
        elif tag == "option" and "selected" in given and self.forms:
            self.forms[-1][self.name] = given.get("value", "")

    def handle_data(self, data):
        if self.in_textarea:
            self.forms[-1][self.name] = data.removeprefix("\n")
            self.in_textarea = False


def form_with(response, field):
    """The values of the page's form that has this field."""
    parser = _Fields()
    parser.feed(response.text)
    return next(form for form in parser.forms if field in form)
