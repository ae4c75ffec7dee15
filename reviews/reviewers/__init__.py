"""Who each login is: a person, an AI reviewer or a plain tool, and under which name."""
