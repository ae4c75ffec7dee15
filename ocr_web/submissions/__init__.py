"""Protect every form from double clicks, reloads and expired sessions.

Start with `once`, which makes a form that is sent twice act only once. `held` keeps a form that was
sent after the session ended, so that the person can send it again after logging in.
"""
