"""Changes to how pytest runs this suite. `tests/conftest.py` loads them."""
