"""Review one commit of a pull request, knowing what was said about its earlier ones."""
