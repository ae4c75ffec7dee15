"""Check calls to the GitHub stand-in against GitHub's published OpenAPI and GraphQL schemas.

`GITHUB_SCHEMAS` names the folder that holds the npm packages `openapi` and `graphql-schema`.
The stand-in answers with few fields, so an answer may lack any. Each field that it does have must
be one that GitHub sends, with a value that GitHub may send.
"""

import json
import os
import re
from functools import cache
from pathlib import Path

import graphql
from jsonschema import Draft4Validator

VARIABLE = "GITHUB_SCHEMAS"
JSON = "application/json"
# GitHub's webhook schemas allow null here, for an outdated comment and a deleted account.
ALSO_NULL = {"pull-request-review-comment": ("line", "user")}


@cache
def published():
    """None when the schemas are not installed."""
    return Schemas(Path(folder)) if (folder := os.environ.get(VARIABLE)) else None


class Schemas:
    def __init__(self, folder):
        self.folder, self.validators = folder, {}
        self.rest = json.loads((folder / "openapi/generated/api.github.com.json").read_bytes())
        for name, fields in ALSO_NULL.items():
            properties = self.rest["components"]["schemas"][name]["properties"]
            for field in fields:
                properties[field] = self.followed(properties[field]) | {"nullable": True}
        # `/pulls/comments` must be tried before `/pulls/{pull_number}`.
        templates = sorted(self.rest["paths"], key=lambda template: template.count("{"))
        self.paths = [(re.compile(re.sub(r"{[^}]+}", "([^/]+)", t)), t) for t in templates]

    def followed(self, node):
        while "$ref" in node:
            *_, section, name = node["$ref"].split("/")
            node = self.rest["components"][section][name]
        return node

    def operation(self, method, path):
        """With the values in its path. None if GitHub has no such route."""
        for pattern, template in self.paths:
            found, methods = pattern.fullmatch(path), self.rest["paths"][template]
            if found and method.lower() in methods:
                names = re.findall(r"{([^}]+)}", template)
                return methods[method.lower()], dict(zip(names, found.groups(), strict=True))
        return None, {}

    def example(self, method, path):
        """GitHub's own example of a good answer."""
        answers = self.operation(method, path)[0]["responses"]
        good = self.followed(answers.get("200") or answers["201"])
        return self.followed(next(iter(good["content"][JSON]["examples"].values())))["value"]

    def request_faults(self, request, path):
        operation, in_path = self.operation(request.method, path)
        if not operation:
            return ["GitHub has no such route"]
        known = {
            (p["in"], p["name"]): p for p in map(self.followed, operation.get("parameters", []))
        }
        given = [("path", *pair) for pair in in_path.items()]
        faults = []
        for place, name, text in [*given, *(("query", *pair) for pair in request.pairs)]:
            if (place, name) not in known:
                faults.append(f"it has no parameter {name}")
                continue
            schema = self.followed(known[place, name]["schema"])
            is_number = schema.get("type") == "integer" and text.isdecimal()
            faults += self.faults(schema, int(text) if is_number else text)
        if (body := operation.get("requestBody")) and (request.body or body.get("required")):
            faults += self.faults(body["content"][JSON]["schema"], json.loads(request.body or "{}"))
        elif request.body:
            faults.append("it takes no body")
        return faults

    def answer_faults(self, request, path, reply):
        operation, _ = self.operation(request.method, path)
        # Most routes leave out the errors that all of them can give.
        if not operation or reply.status >= 400:
            return []
        if not (answer := operation["responses"].get(str(reply.status))):
            return [f"it never answers {reply.status}"]
        content = self.followed(answer).get("content")
        return self.faults(content[JSON]["schema"], reply.body, is_whole=False) if content else []

    def faults(self, schema, value, is_whole=True):
        if (key := (id(schema), is_whole)) not in self.validators:
            self.validators[key] = Draft4Validator(self.closed(schema, is_whole))
        errors = self.validators[key].iter_errors(value)
        return [f"{error.json_path}: {error.message[:200]}" for error in errors]

    def closed(self, node, is_whole, is_part=False):
        """OpenAPI 3.0's schema as a JSON Schema that allows no unknown field."""
        node = self.followed(node)
        made = {key: node[key] for key in ("type", "enum", "maxLength") if key in node}
        if is_whole and node.get("required"):
            made["required"] = node["required"]
        if "items" in node:
            made["items"] = self.closed(node["items"], is_whole)
        if fields := node.get("properties"):
            made["properties"] = {name: self.closed(one, is_whole) for name, one in fields.items()}
            made["additionalProperties"] = is_part or bool(node.get("additionalProperties"))
        if "allOf" in node:
            made["allOf"] = [self.closed(part, is_whole, is_part=True) for part in node["allOf"]]
        # With fields left out, an answer may fit several of the choices.
        if choices := node.get("oneOf") or node.get("anyOf"):
            made["anyOf"] = [self.closed(choice, is_whole) for choice in choices]
        return {"anyOf": [{"type": "null"}, made]} if node.get("nullable") else made

    @cache  # noqa: B019
    def graph(self):
        text = (self.folder / "graphql-schema/schema.json").read_bytes()
        return graphql.build_client_schema(json.loads(text), assume_valid=True)

    def graphql_faults(self, request, reply):
        """The query is run over the answer. A sound answer comes out of that unchanged."""
        query = graphql.parse(request.json["query"])
        if errors := graphql.validate(self.graph(), query):
            return [error.message for error in errors]
        if not (data := reply and reply.body.get("data")):
            return []
        variables = request.json.get("variables")
        ran = graphql.execute(self.graph(), query, data, variable_values=variables)
        differs = [] if ran.data == data else [f"the answer is not of the shape asked for: {data}"]
        return [error.message for error in ran.errors or ()] or differs
