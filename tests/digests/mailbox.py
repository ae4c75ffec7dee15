"""A real SMTP server on loopback."""

import asyncio
import socket
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


class Mailbox:
    """`refusals` answer the next recipients. While it `hangs`, it keeps mail and never answers."""

    def __init__(self, **options):
        self.messages, self.refusals, self.hangs, self.options = [], [], False, options
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]

    def start(self):
        self.server = Controller(self, "127.0.0.1", self.port, server_hostname="x", **self.options)
        self.server.start()

    def stop(self):
        self.server.stop()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.refusals:
            return self.refusals.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        while self.hangs:
            await asyncio.sleep(0.02)
        return "250 OK"

    def text(self, index=-1, kind="plain"):
        return self.messages[index].get_body([kind]).get_content()
