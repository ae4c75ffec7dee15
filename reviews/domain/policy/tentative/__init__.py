"""Changes to a policy that the verdicts hint at, but do not prove."""
