"""Claims per 1,000 added lines that the `analyzers` critic makes on the change between two releases.

    python benchmarks/analyzer_noise.py [--show] OLD NEW [OLD NEW ...]

Released code has few bugs of the kinds that analyzers find, so the rate is close to the rate of false alarms.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Indel

from reviewer.critics.analyzers import AnalyzersCritic
from reviewer.domain import Change, FileChange, FileStatus, Hunk, Line, LineKind, language_of

CONTEXT = 3


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())

    def paths(self) -> list[str]:
        return self.files

    def read(self, path: str) -> str | None:
        file = self.root / path
        return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else None


def aligned(old: list[str], new: list[str]) -> Iterator[Line]:
    for tag, i1, i2, j1, j2 in Indel.opcodes(old, new):
        if tag == "equal":
            yield from (Line(LineKind.CONTEXT, old[i], i + 1, i - i1 + j1 + 1) for i in range(i1, i2))
        else:
            yield from (Line(LineKind.REMOVED, old[i], i + 1, None) for i in range(i1, i2))
            yield from (Line(LineKind.ADDED, new[j], None, j + 1) for j in range(j1, j2))


def hunks(old: str, new: str) -> Iterator[Hunk]:
    lines = list(aligned(*(text.removesuffix("\n").split("\n") if text else [] for text in (old, new))))
    spans: list[list[int]] = []
    for index in (index for index, line in enumerate(lines) if line.kind is not LineKind.CONTEXT):
        if not spans or index - CONTEXT > spans[-1][1]:
            spans.append([max(0, index - CONTEXT), 0])
        spans[-1][1] = index + CONTEXT + 1
    for part in (lines[start:end] for start, end in spans):
        yield Hunk(next((x.old for x in part if x.old), 0), next((x.new for x in part if x.new), 0), tuple(part))


def change_between(base: Folder, head: Folder) -> Change:
    files = []
    for path in filter(language_of, head.paths()):
        old, new = base.read(path), head.read(path) or ""
        is_minified = len(new) > 200 * (new.count("\n") + 1)
        if new != old and not is_minified:
            old_path, status = (None, FileStatus.ADDED) if old is None else (path, FileStatus.MODIFIED)
            files.append(FileChange(path, old_path, status, tuple(hunks(old or "", new)), content=new))
    return Change(str(head.root), tuple(files), base=base, head=head)


def bare(change: Change) -> Change:
    files = (file if file.status is FileStatus.ADDED else replace(file, content=None) for file in change.files)
    return Change(change.title, tuple(files))


def measure(change: Change, added: int, show: bool) -> str:
    started = time.perf_counter()
    critique = AnalyzersCritic().critique(change)
    seconds = time.perf_counter() - started
    for claim in critique.claims if show else ():
        line = claim.location and claim.location.start_line
        print(f"    {claim.path}:{line} [{claim.evidence[0].source}] {claim.evidence[0].detail[:170]}")
        print(f"        {claim.quote.strip().partition(chr(10))[0][:140]}")
    for reason in {gap.reason for gap in critique.gaps}:
        print(f"    not reviewed: {reason}")
    return f"{len(critique.claims)} ({1000 * len(critique.claims) / max(added, 1):.2f}) | {seconds:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="OLD NEW")
    parser.add_argument("--show", action="store_true", help="print each claim")
    arguments = parser.parse_args()
    if len(arguments.folders) % 2 or not all(folder.is_dir() for folder in arguments.folders):
        parser.error("give folders in pairs: the old release, then the new")
    print("| Release | Added lines | Whole files: claims (per 1,000) | s | Bare diff: claims (per 1,000) | s |")
    for old, new in zip(arguments.folders[::2], arguments.folders[1::2], strict=True):
        change = change_between(Folder(old), Folder(new))
        added = sum(len(file.added) for file in change.files)
        cells = [measure(form, added, arguments.show) for form in (change, bare(change))]
        print(f"| {new} | {added:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
