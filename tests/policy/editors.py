"""A person who uses the policy editor through its HTML, as a browser with no scripts does."""

from html.parser import HTMLParser

from reviews.formats.config import policy_file
from reviews.services.policy import drafts


class _Controls(HTMLParser):
    """What the editor's form would send, and its buttons."""

    def __init__(self, html):
        super().__init__()
        self.values, self.buttons, self.radios, self.action = {}, [], [], ""
        self._is_inside, self._name, self._text_of = False, "", ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._is_inside = given.get("id") == "editor"
            self.action = given["action"] if self._is_inside else self.action
        if not (self._is_inside or given.get("form") == "editor"):
            return
        name, value = given.get("name"), given.get("value")
        if tag == "button":
            self.buttons.append(given)
        elif tag == "select":
            self._name, self.values[name] = name, ""
        elif tag == "option" and "selected" in given:
            self.values[self._name] = value or ""
        elif tag == "textarea":
            self._text_of, self.values[name] = name, ""
        elif given.get("type") in ("checkbox", "radio"):
            self.radios += [name] * (given["type"] == "radio" and name not in self.radios)
            if "checked" in given:
                self.values.setdefault(name, []).append(value or "on")
        elif tag == "input":
            self.values[name] = value or ""

    def handle_data(self, data):
        if self._text_of:
            self.values[self._text_of] += data

    def handle_endtag(self, tag):
        self._is_inside &= tag != "form"
        if tag == "textarea":
            self.values[self._text_of] = self.values[self._text_of].removeprefix("\n")
            self._text_of = ""


class Editor:
    def __init__(self, client, sheet="filter", repo="shop"):
        self.client = client
        self._read(client.get("/policy", {"sheet": sheet} | ({"repo": repo} if repo else {})))

    def _read(self, response):
        assert response.status_code == 200
        self.response, self.html, controls = response, response.text, _Controls(response.text)
        self.fields, self.buttons, self.clashes = controls.values, controls.buttons, controls.radios
        self.action = controls.action
        self.action = f"/policy{self.action}" if self.action.startswith("?") else self.action
        return self

    def send(self, fields=None, to="", **button):
        """Type these values, then press Save or the button that is named."""
        values = self.fields | (fields or {}) | button
        sent = {k: v.replace("\n", "\r\n") if isinstance(v, str) else v for k, v in values.items()}
        return self._read(self.client.post(to or self.action, sent, follow=True))

    def autosave(self, fields):
        """The page stays as it was, but for the hidden fields that the answer replaces."""
        self.fields |= fields
        answer = self.client.post(self.action, self.fields, headers={"HX-Request": "true"})
        hidden = _Controls(f'<form id="editor" action="">{answer.text}').values
        self.fields |= {name: hidden[name] for name in ("revision", "loaded") if name in hidden}

    def choose(self, side):
        assert self.clashes
        return self.send(dict.fromkeys(self.clashes, side))


def drafted(repo):
    return policy_file.parse(drafts.open_draft(repo)[0])


def rules(**values):
    return "schema: 1\nnoise_filter:\n" + "".join(f"  {k}: {v}\n" for k, v in values.items())
