"""The account pages. `entry` logs people in, and `people` and `tokens` manage access.

Start with `entry`.
"""
