"""Whether stored work was done with today's settings."""

from typing import Any

import msgspec

_TABLES = ("rows_per_epoch", "thresholds", "checksums")  # their keys are data, not names of settings


def as_stored(settings: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(settings))


def same_settings(stored: Any, current: Any) -> bool:
    """Both are JSON values. A setting that a later release added is no difference, so old work resumes."""
    if isinstance(stored, dict) and isinstance(current, dict):
        return all(
            value == current.get(key) if key in _TABLES else same_settings(value, current.get(key))
            for key, value in stored.items()
        )
    if isinstance(stored, list) and isinstance(current, list):
        return len(stored) == len(current) and all(map(same_settings, stored, current))
    return stored == current
