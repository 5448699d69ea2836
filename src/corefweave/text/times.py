"""A time as a text gives it, which is often only in part."""

from datetime import date
from typing import NamedTuple, Self

SLACK_DAYS = 1  # a night, or a time zone, can move an event by this much


class When(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None  # Monday is 0

    @classmethod
    def on(cls, day: date) -> Self:
        return cls(day.year, day.month, day.day, day.weekday())

    @property
    def text(self) -> str:
        """As much of 2024-02-01 as is known from its start."""
        parts = [self.year, self.month, self.day, None]
        return "-".join(f"{part:02}" for part in parts[: parts.index(None)])

    def is_after(self, day: date) -> bool:
        """Whether even its first day is."""
        first = self.year and date(self.year, self.month or 1, self.day or 1)
        return bool(first and (first - day).days > SLACK_DAYS)

    def excludes(self, other: "When") -> bool:
        days = [date(w.year, w.month, w.day) for w in (self, other) if w.year and w.month and w.day]
        if len(days) == 2:
            return abs((days[0] - days[1]).days) > SLACK_DAYS
        year, month, day, weekday = (
            abs(mine - theirs) if mine is not None and theirs is not None else 0
            for mine, theirs in zip(self, other, strict=True)
        )
        return bool(year or month) or max(day, min(weekday, 7 - weekday)) > SLACK_DAYS
