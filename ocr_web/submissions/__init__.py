"""Make a double click, a reload and a login in between harmless on every form."""
