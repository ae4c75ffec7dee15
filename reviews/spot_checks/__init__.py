"""A person checks a random sample of findings, which corrects the rates that were inferred."""
