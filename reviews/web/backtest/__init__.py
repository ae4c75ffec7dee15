"""The pages that are built on a back-test.

`pages` lists the findings behind a count, and `stopping` is "Stop comments like this". `subjects`
says in a URL which filter was tested. The figures come from `queries.policy.backtest`. Start with
`subjects`.
"""
