"""Random settings files, laid out in the many ways that people write them."""

import json

WORDS = [
    *("plain", "yes", "*.lock", "a: b", "a, b", "it's", '"""', "#tag", "中文", "", " nit "),
    *("one\ntwo", "one\n  two\n", "\nfirst", "last\n\n", "tab\there", "- x\n# y", "\\d\xa0"),
    '# x-ocr-web: {"a": 1}\nmore',
    "<!-- ocr-web:end -->\n<!-- ocr-web:begin (from .ocr/policy.yaml) -->\nmore",
]


def some(chance, parts):
    return chance.sample(parts, chance.randint(0, len(parts)))


def ended(chance, text):
    return chance.choice([text, text, text + "\n", text + "# The end\n", text.rstrip("\n")])


def yaml_file(chance):
    """With the keys of CodeRabbit and of Gemini."""
    pick, pad = chance.choice, " " * chance.choice([2, 4])
    dash = pick(["", "  ", pad])

    def note():
        return pick(["", "", "  # Why", "     # Far"])

    def above():
        remark = f"# Note {chance.randint(0, 999)}\n"
        return pick(["", "", "\n", remark, "\n" + remark, " " * 12 + remark])

    def section(name, parts):
        lines = "".join(above() + part for part in parts).split("\n")
        return f"{name}:{note()}\n" + "\n".join(line and pad + line for line in lines)

    def globs(key):
        lists = [" []", " [ ]", "", " ~", " 'one/**'", " [ 'a', \"b\" ]", " [a,b]"]
        lists += [f"\n{dash}- 'a'{note()}\n{dash}# Why b\n{dash}- b", " [\n  a,  # A\n  b\n ]"]
        return f"{key}:{pick(lists)}{note()}\n"

    prose = ['"One\n@Two"', "\n@One\n@two", ">-\n@One\n@two", "|\n@One\n\n@# two", "|+\n@One\n"]
    entries = "".join(
        f"{dash}- path: p{n}\n{dash}  instructions: {pick(prose)}\n".replace("@", dash + " " * 13)
        for n in range(chance.randint(0, 2))
    )
    profile = "profile: " + pick(["chill", "'chill'", '"chill"', "  chill"]) + note() + "\n"
    reviews = [profile, globs("path_filters"), "path_instructions:\n" + entries, "poem: off\n"]
    sections = [
        section("reviews", some(chance, reviews)),
        pick([section("code_review", ["max_review_comments: 0x10\n"]), "code_review: {a: 1}\n"]),
        globs("ignore_patterns"),
        "language:    zh\n",
    ]
    body = "".join(above().lstrip(" ") + part for part in some(chance, sections))
    return ended(chance, pick(["", "---\n"]) + body)


def toml_file(chance):
    pick = chance.choice
    prose = ['"Be brief."', "'C:\\x'", '""', '"""\nOne \\\n  two\n"""', "'''\nOne \\d\n'''"]
    prose += ['"""One\n\\u00e9"""', '"""\\\n"""']
    lists = ["[]", "[ ]", "['a']", '[ "a","b" ]', '[\n    "a",  # Why\n]', "[\n  'a'\n]"]

    def table(name, keys):
        rows = (f"{key}{pick([' = ', '='])}{value}{pick(['', '  # Why'])}\n" for key, value in keys)
        return f"{pick(['', '# About', ' '])}\n[{name}]\n" + "".join(rows)

    reviewer = [("extra_instructions", pick(prose)), ("num_max_findings", "1_0"), ("a", "true")]
    tables = [
        table("pr_reviewer", some(chance, reviewer)),
        table("pr_code_suggestions", some(chance, [("extra_instructions", pick(prose))])),
        table("config", [("model", "'m'")]),
    ]
    top = pick(["", "", "ignore.glob = ['a']\n", "ignore = { glob = ['a'] }\n"])
    tables += [] if top else [table("ignore", some(chance, [("glob", pick(lists))]))]
    return ended(chance, top + "".join(some(chance, tables)))


def json_file(chance):
    rules = [{"path": "a", "rule": "caf\u00e9 → \U0001f600"}] * chance.randint(0, 2)
    data = dict(some(chance, [("rules", rules), ("exclude", ["a", "b"]), ("include", [])]))
    layout = {"indent": chance.choice([None, 2, 4, "\t"]), "ensure_ascii": chance.random() < 0.5}
    text = json.dumps(data, **layout).replace("[]", chance.choice(["[]", "[ ]"]))
    return text + chance.choice(["", "\n"])


def markdown_file(chance):
    parts = ["# Notes\n", "\n", "Text  \n", "We keep `<!-- ocr-web:begin -->` blocks.\n"]
    return ended(chance, "".join(some(chance, parts)))
