"""The times of posts as dumps write them, and the timeline that they add up to."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from dateutil import parser

_YEARS = range(1990, 2100)
_EPOCH = re.compile(r"\d{9,10}(?:\.\d+)?|\d{12,13}|\d{15,16}|\d{18,19}")
_NUMERIC_DATE = re.compile(r"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)\b\.?,?(.*)")
_TWITTER_DATE = re.compile(r"[A-Z][a-z]{2} [A-Z][a-z]{2} \d\d [\d:]{8} [+-]\d{4} \d{4}")
_LONGEST_TIME = 60
_MOST_PERIODS = 62
_HOURS_HELD = 100
_FORMATS = {"hour": "%Y-%m-%d %H:00", "day": "%Y-%m-%d", "week": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}


class Time(NamedTuple):
    """`readings` are with the day first and with the month first: 01/02/2024 alone does not say which.

    They are in UTC where the time has a zone, and None where that reading is no date.
    """

    readings: tuple[datetime | None, datetime | None]
    has_zone: bool = False
    as_written: str | None = None

    def __str__(self) -> str:
        return self.as_written or f"{self.readings[0]:%Y-%m-%d %H:%M:%S}{' UTC' * self.has_zone}"


def parse_time(value: Any) -> Time | None:
    if isinstance(value, dict) and len(value) == 1:  # MongoDB writes {"$date": ...}.
        [value] = value.values()
    text = str(value).strip()
    return _parsed(text) if len(text) <= _LONGEST_TIME else None


@lru_cache(maxsize=1024)
def _parsed(text: str) -> Time | None:
    if numeric := _NUMERIC_DATE.fullmatch(text):
        first, second, year, clock = numeric.groups()
        year = year if len(year) == 4 else f"20{year}"
        day_first, month_first = (
            _naive(_datetime(f"{year}-{month:0>2}-{day:0>2}{clock}")) if int(month) <= 12 else None
            for month, day in ((second, first), (first, second))
        )
        return Time((day_first, month_first), as_written=text) if day_first or month_first else None
    moment = _datetime(text)
    return Time((_naive(moment),) * 2, moment.tzinfo is not None) if moment else None


def _datetime(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if _EPOCH.fullmatch(text):  # in seconds, or in thousandths of them, and so on
            digits = text.partition(".")[0]
            moment = datetime.fromtimestamp(int(digits) // 1000 ** ((len(digits) - 9) // 3), UTC)
        elif _TWITTER_DATE.fullmatch(text):
            moment = datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y")
        else:
            moment = _iso_or_prose(text)
        moment.utcoffset()  # It raises for an offset of a day or more.
        return moment if moment.year in _YEARS else None
    return None


def _iso_or_prose(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if text.isdecimal():
            raise
        # A zone's name, such as IST, can mean several offsets, so that time stays as written.
        return parser.parse(text.replace("·", " "), default=datetime.min, tzinfos=lambda name, offset: offset)


def _naive(moment: datetime | None) -> datetime | None:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment


@dataclass
class Period:
    name: str
    posts: int = 0
    abusive: int = 0
    grave: int = 0


class Timeline:
    """Posts by time. It counts both readings of the dates, and uses the one that fits more of them."""

    def __init__(self) -> None:
        # By the day's ordinal, the hour, and how abusive the post is.
        self._counts: tuple[Counter[tuple[int, int, int]], ...] = (Counter(), Counter())
        self._counts_hours = True

    def add(self, time: Time, is_abusive: bool, is_grave: bool) -> None:
        level = 2 if is_grave else int(is_abusive)
        for counts, moment in zip(self._counts, time.readings, strict=True):
            if moment:
                counts[moment.toordinal(), moment.hour * self._counts_hours, level] += 1
        if self._counts_hours and max(map(len, self._counts)) > 3 * _HOURS_HELD:
            self._counts_hours = False  # The span is already too long to be shown by the hour.

    @property
    def is_ambiguous(self) -> bool:
        """Whether the dates could as well have the month first."""
        day_first, month_first = self._counts
        return day_first != month_first and day_first.total() == month_first.total()

    def periods(self) -> tuple[str, list[Period]]:
        """The shortest unit that gives few enough periods, and those from the first post to the last."""
        counts = max(self._counts, key=Counter.total)
        if not counts:
            return "day", []
        moments = {key: datetime.fromordinal(key[0]) + timedelta(hours=key[1]) for key in counts}
        first, last = min(moments.values()), max(moments.values())
        hours = (last - first) // timedelta(hours=1)
        lengths = {"hour": 1, "day": 24, "week": 24 * 7, "month": 24 * 31}
        if not (self._counts_hours and any(hour for _, hour, _ in counts)):
            del lengths["hour"]
        unit = next((unit for unit, length in lengths.items() if hours < length * _MOST_PERIODS), "year")
        step = 1 if unit == "hour" else 24
        span = [*(first + timedelta(hours=hour) for hour in range(0, hours, step)), last]
        periods = {(name := _period_name(moment, unit)): Period(name) for moment in span}
        for key, count in counts.items():
            period = periods[_period_name(moments[key], unit)]
            period.posts += count
            period.abusive += count * (key[2] > 0)
            period.grave += count * (key[2] > 1)
        return unit, list(periods.values())


def _period_name(moment: date, unit: str) -> str:
    return (moment - timedelta(days=moment.weekday() * (unit == "week"))).strftime(_FORMATS[unit])
