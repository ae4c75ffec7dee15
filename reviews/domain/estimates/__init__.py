"""How sure a rate, or a difference between two, can be. docs/verdicts.md gives the methods."""
