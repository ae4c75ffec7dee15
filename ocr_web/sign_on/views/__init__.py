"""The sign-on pages. `entry` logs people in, `own` is Your logins, and `admin` is Sign-on.

Start with `entry`.
"""
