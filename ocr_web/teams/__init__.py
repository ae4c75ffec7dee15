"""Teams, which give people access to repositories, and the scope that each request gets."""
