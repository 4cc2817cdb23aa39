"""The outcome of comparing any kind of library with its reference."""

from dataclasses import asdict, dataclass
from typing import Any, Generic, Protocol, TypeVar


class _Identified(Protocol):
    def identity(self) -> dict[str, Any]: ...


@dataclass(frozen=True, kw_only=True)
class RecordOutcome:
    failure: str | None
    """The first difference in words, or how the C crashed."""


ModelT = TypeVar("ModelT", bound=_Identified)
RecordT = TypeVar("RecordT", bound=RecordOutcome)


@dataclass(frozen=True)
class Verdict(Generic[ModelT, RecordT]):
    """It is true when every record is bit-exact."""

    model: ModelT
    target: str
    compiler: str
    sanitised: bool
    records: dict[str, RecordT]
    resent: int | None = None
    """In a replay, the requests that had to be sent again."""

    @property
    def failures(self) -> dict[str, str]:
        return {name: record.failure for name, record in self.records.items() if record.failure}

    @property
    def exact(self) -> bool:
        return not self.failures

    def __bool__(self) -> bool:
        return self.exact

    def to_json(self) -> dict[str, Any]:
        return {
            "exact": self.exact,
            "model": self.model.identity(),
            "target": self.target,
            "compiler": self.compiler,
            "sanitised": self.sanitised,
            **({} if self.resent is None else {"resent": self.resent}),
            "records": {name: {"exact": not record.failure, **asdict(record)} for name, record in self.records.items()},
        }
