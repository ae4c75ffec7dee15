"""Turn stored pull request comments into findings and evidence.

A posting is one time that a finding was raised on the forge. Start with `writing`. It uses
`reading` to interpret each thread, `grouping` to merge the postings that repeat each other, and
`describing` to update their finding.
"""
