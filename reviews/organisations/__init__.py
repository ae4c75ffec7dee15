"""Follow an organisation or group on a forge: add its repositories, and pick up new ones.

Start with `following`. `plan` decides what to do with each project, and `adding` does it. `views`
and `command` are the page and the `--org` flag. A project is a repository on the forge.
"""
