"""Which AI reviewer is worth its money. docs/scorecard.md gives the method."""
