"""The scorecard, which compares AI reviewers and says whether one is clearly better.

Start with `card`, which builds a `records.Scorecard`. `reading` loads the findings as `slices`,
`weighing` compares each pair of reviewers, and `costs` applies the `prices`. `conclusions` and
`tables` put the result into words and cells, which `pages`, `api` and `exports` show.

A "request" here is a pull request, or a commit that was reviewed outside one. docs/scorecard.md
gives the method.
"""
