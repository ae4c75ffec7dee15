"""Exempt a view from `ocr_web.submissions`, which makes a form that is sent twice act once."""

from collections.abc import Callable
from typing import Any, TypeVar

V = TypeVar("V", bound=Callable[..., Any])


def repeatable(view: V) -> V:
    """Mark a view whose POST changes nothing, or is safe to run again, so that it always runs."""
    view.is_repeatable = True  # type: ignore[attr-defined]
    return view


def is_repeatable(view: Callable[..., Any]) -> bool:
    return getattr(view, "is_repeatable", False)
