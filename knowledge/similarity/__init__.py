"""Whether two comments say the same thing, by their words or by their meaning."""
