"""What must be shown for each host, and the table of what was."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from textwrap import indent


class Claim(Enum):
    BRIEFING = "the briefing reaches the model once"
    SANDBOX = "the host's sandbox is on"
    FILE_TOOL = "a file tool's overwrite is denied"
    REPAIR = "a shell overwrite blocks once; the advice repairs it"
    APPROVE_WITH_HOOKS = "`approve` is refused by the hook"
    APPROVE_WITHOUT_HOOKS = "`approve` is refused without hooks"
    MCP = "an MCP tool works"
    URL = "an MCP tool works through `serve`, with a token and a role"
    UNDO = "`undo session:ID` takes back shell and MCP writes"
    TWICE_BRIEFING = "set up twice, the briefing comes once"
    TWICE_REPAIR = "set up twice, a loss blocks once and is repaired"
    MISSING_BINARY = "a missing binary neither blocks nor loops"
    PLUGIN = "`claude plugin validate` passes"


@dataclass
class Report:
    """One host's results. A claim that is neither judged nor excused has failed."""

    host: str
    version: str
    cannot: Mapping[Claim, str]
    unmet: dict[Claim, list[str]] = field(default_factory=dict)

    def judge(self, claim: Claim, conditions: Mapping[str, bool], evidence: object) -> None:
        self.unmet[claim] = [condition for condition, met in conditions.items() if not met]
        if self.unmet[claim]:
            print(f"FAILED on {self.host}: {claim.value}")
            for condition in self.unmet[claim]:
                print(f"  expected: {condition}")
            print(indent(str(evidence), "  | "))

    def verdict(self, claim: Claim) -> str:
        if claim in self.unmet:
            return "FAILED" if self.unmet[claim] else "yes"
        return "n/a" if claim in self.cannot else "NOT RUN"

    @property
    def passed(self) -> bool:
        return all(self.verdict(claim) in ("yes", "n/a") for claim in Claim)


def table(reports: list[Report]) -> str:
    rows = [
        ["", *(report.host for report in reports)],
        ["", *(report.version for report in reports)],
        *([claim.value, *(report.verdict(claim) for report in reports)] for claim in Claim),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    reasons = [
        f"n/a on {report.host}: {claim.value}: {reason}"
        for report in reports
        for claim, reason in report.cannot.items()
    ]
    return "\n".join([*lines, "", *reasons])
