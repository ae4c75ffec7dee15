"""Log in through the company's provider: OpenID Connect, GitHub or GitLab."""
