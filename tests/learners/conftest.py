import pytest

from symattn.learners import screening


@pytest.fixture(autouse=True)
def short_screening(monkeypatch):
    """A box in mpmath takes a second over 4,098 tokens. tests/diagnosis goes that far."""
    monkeypatch.setattr(screening, "_FARTHEST", 16)
