"""Made-up credentials in real formats. They are built at run time, so no file holds one."""

import base64
import json
import string
import textwrap
import zlib

ALNUM = string.ascii_letters + string.digits
URL_SAFE = ALNUM + "_-"
HEX = "0123456789abcdef"


def credentials(random):
    """For each format: the secret, and the code that holds it."""

    def some(count, alphabet=ALNUM):
        return "".join(random.choices(alphabet, k=count))

    def digits(count):
        return some(count, string.digits)

    def checksummed(prefix):
        body = some(30)
        number, alphabet = zlib.crc32(body.encode()), string.digits + ALNUM[:52].swapcase()
        return prefix + body + "".join(alphabet[number // 62**n % 62] for n in range(5, -1, -1))

    def encoded(value):
        return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")

    # Under a neutral name, only the format gives these away.
    tokens = {
        "aws key id": "AKIA" + some(16, string.ascii_uppercase + "234567"),
        "alibaba key id": "LTAI" + some(20),
        "anthropic": f"sk-ant-api03-{some(93, URL_SAFE)}AA",
        "atlassian": f"ATATT3{some(177, URL_SAFE)}={some(8, HEX).upper()}",
        "digitalocean": "dop_v1_" + some(64, HEX),
        "github": checksummed("ghp_"),
        "github fine-grained": f"github_pat_{some(22)}_{some(59)}",
        "gitlab": "glpat-" + some(20),
        "google": "AIza" + some(35),
        "hugging face": "hf_" + some(34, string.ascii_letters),
        "jwt": f"{encoded({'alg': 'HS256', 'typ': 'JWT'})}.{encoded({'sub': some(20)})}.{some(43)}",
        "npm": checksummed("npm_"),
        "ocr-web": "ocrw_" + some(43, URL_SAFE),
        "openai": f"sk-proj-{some(74, URL_SAFE)}T3BlbkFJ{some(74, URL_SAFE)}",
        "pypi": "pypi-AgEIcHlwaS5vcmc" + some(150, URL_SAFE),
        "sendgrid": f"SG.{some(22)}.{some(43)}",
        "sentry": "sntryu_" + some(64, HEX),
        "shopify": "shpat_" + some(32, HEX),
        "slack": f"xoxb-{digits(12)}-{digits(13)}-{some(24)}",
        "stripe": "sk_live_" + some(24),
        "stripe webhook": "whsec_" + some(32),
    }
    hook = f"T{some(8).upper()}/B{some(10).upper()}/{some(24)}"
    pem = "\n".join(textwrap.wrap(base64.b64encode(random.randbytes(1190)).decode(), 64))
    fence = "-----{} RSA PRIVATE KEY-----"
    placed = {
        "private key": (pem, f"{fence.format('BEGIN')}\n@@\n{fence.format('END')}"),
        "slack webhook": (hook, 'url = "https://hooks.slack.com/services/@@"'),
        "aws secret": (some(40, ALNUM + "+/"), "aws_secret_access_key = @@"),
        "database url": (some(16), 'url = "postgres://shop:@@@db.shop.internal/shop"'),
        "bearer header": (some(40), 'headers = {"Authorization": "Bearer @@"}'),
        "hex key": (some(32, HEX), 'apiKey: "@@",'),
        "password": (some(16, ALNUM + "!@#$%^&*"), 'DB_PASSWORD = "@@"'),
        "password in yaml": (some(20), "  password: @@"),
    }
    every = {name: (token, 'value = "@@"') for name, token in tokens.items()} | placed
    return {name: (value, code.replace("@@", value, 1)) for name, (value, code) in every.items()}
