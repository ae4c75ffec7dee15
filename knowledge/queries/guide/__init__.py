"""The onboarding guide, which is computed each time that it is read.

Start with `compose`, which lists the sections, and `parts`, which defines their records. `written`
supplies the rules from the team's files, `lessons` and `history` what reviews have taught, and
`habits` the people, files and commit conventions.
"""
