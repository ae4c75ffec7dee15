"""The product's records and rules, as plain Python with no Django, disk or network access.

Each subpackage is one subject. Start with `findings.records`, which says what a finding is, and
then `outcomes` (verdicts) and `policy`. The modules at this level are shared by all subjects.
"""
