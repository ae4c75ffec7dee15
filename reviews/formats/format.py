"""The interface that each module for a file format implements."""

from typing import Protocol

from reviews.domain.findings.records import RunRecord
from reviews.domain.findings.threads import Discussion
from reviews.formats.parsing import Problems
from reviews.formats.source_file import SourceFile


class Format(Protocol):
    """The interface of a reader module. `registry.FORMATS` lists the modules that have it."""

    NAME: str

    def recognises(self, file: SourceFile) -> bool: ...
    def read(self, file: SourceFile, problems: Problems) -> list[RunRecord] | Discussion: ...
