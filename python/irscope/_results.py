"""The answers. `json` is what the command prints with --json, and the rest is read from that."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ._command import PathLike

Json = dict[str, Any]
SHOWN_STAGES = 200


def block_of(html: str) -> str:
    return f'<pre style="white-space: pre-wrap">{html}</pre>'


class Shown:
    """Looks the same at a prompt, in print() and in a notebook."""

    text: str

    def __repr__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_html_(self) -> str:
        return block_of(escape(self.text))


class Listing(str):
    """A string that a notebook shows line by line."""

    def _repr_html_(self) -> str:
        return block_of(escape(self))


@dataclass(frozen=True)
class Stage:
    """One run of a pass. `name` is its flag where the log has that, and else its class."""

    index: int
    name: str
    verdict: str
    operation: str | None
    symbol: str | None
    json: Json = field(repr=False, compare=False)

    @staticmethod
    def of(json: Json) -> Stage:
        name = json["argument"] or json["pass"]
        return Stage(json["index"], name, json["verdict"], json["operation"], json["symbol"], json)


class Stages(list[Stage]):
    def _repr_html_(self) -> str:
        def row(tag: str, cells: Iterable[object]) -> str:
            texts = (escape(str(cell or "")) for cell in cells)
            return "<tr>" + "".join(f'<{tag} style="text-align: left">{text}' for text in texts)

        rows = [row("th", ["Stage", "Verdict", "Pass", "Operation", "Symbol"])]
        for each in self[:SHOWN_STAGES]:
            rows.append(row("td", [each.index, each.verdict, each.name, each.operation, each.symbol]))
        rest = f"<p>and {len(self) - SHOWN_STAGES} more</p>" if self[SHOWN_STAGES:] else ""
        return f"<table>{''.join(rows)}</table>{rest}"


@dataclass(frozen=True)
class Operation:
    """`line` counts in `Trace.show()`, and `source` is FILE:LINE."""

    line: int | None
    text: str | None
    source: str | None

    @staticmethod
    def of(json: Json | None) -> Operation | None:
        return Operation(json["line"], json["text"], json["source"]) if json else None


class Diff(Shown):
    def __init__(self, json: Json, text: str) -> None:
        self.json = json
        self.text = text
        self.added: int = json["added"]
        self.removed: int = json["removed"]

    def _repr_html_(self) -> str:
        colours = {"+": "#2c52", "-": "#f442"}
        return block_of(
            "".join(
                f'<div style="background: {colours.get(line[:1], "none")}">{escape(line)}</div>'
                for line in self.text.splitlines() or ["No change."]
            )
        )


class Replay(Shown):
    """`outputs` has `result0`, `arg1` and so on, and is empty unless `status` is `ok`."""

    def __init__(self, json: Json, outputs: dict[str, NDArray[Any]]) -> None:
        self.json = json
        self.outputs = outputs
        self.status: str = json["status"]
        self.reason: str | None = json["reason"]
        self.device: str | None = json["device"]
        self.fault = Operation.of(json["fault"])
        self.printed: str = json["printed"] or ""
        place = f" on {self.device} ({json['deviceDescription']})" if self.device else ""
        fidelity = f", {json['fidelity']}" if json["fidelity"] else ""
        lines = [f"Stage {json['stage']}{place}: {self.status}{fidelity}", self.reason]
        if launch := json["launch"]:
            recorded = f"launch {launch['number']}, whose grid is {tuple(launch['grid'])}"
            lines.append(f"What you did not give comes from {recorded}.")
        lines += [f"{name} = {array!r}" for name, array in outputs.items()]
        self.text = "\n".join(filter(None, [*lines, self.printed]))


class Bisection(Shown):
    """`outcome` is `culprit`, `agree`, `partial` or `inconclusive`."""

    def __init__(self, json: Json, text: str, page: str) -> None:
        culprit = json["culprit"] or {}
        self.json = json
        self.text = text
        self.outcome: str = json["outcome"]
        self.summary: str = json["summary"]
        self.suspects: Sequence[Stage] = Stages(
            Stage.of(each) for each in culprit.get("suspects", []) if each
        )
        # None too where the blame cannot be narrowed to one of the suspects.
        self.culprit: Stage | None = self.suspects[0] if len(self.suspects) == 1 else None
        self.operation = Operation.of(culprit.get("operation"))
        self._page = page

    def save_report(self, path: PathLike) -> None:
        """Writes the HTML page for a bug report."""
        Path(path).write_text(self._page, encoding="utf-8")

    def _repr_html_(self) -> str:
        return self._page.partition("<body>")[2].rpartition("</body>")[0]
