"""Counts the warp instructions of a block, from nvdisasm's listing and comments in the source.

Every instruction inside the loop marked "each block" counts once for each of the four warps, on
both sides of every branch. Comments change that. A loop must say "N turns". A branch may say how
often its longer side runs, "rare" or "in N warps", or how often both do: "in N warps, else in M".
"""

import functools
import re
import sys
from dataclasses import dataclass
from pathlib import Path

Place = tuple[str, int]


@dataclass
class Instruction:
    opcode: str
    places: list[Place]  # its line, and then those of the calls that it was inlined at
    labels: list[str]
    target: str | None
    is_conditional: bool

    @property
    def comment(self) -> str:
        return comment_at(self.places[0])


@functools.cache
def comment_at(place: Place) -> str:
    file, number = place
    if not file.endswith((".cu", ".cuh")):
        return ""
    return Path(file).read_text().splitlines()[number - 1].partition("  // ")[2]


def read_listing(text: str) -> dict[str, list[Instruction]]:
    """Each function's instructions, from `nvdisasm -c -gi`."""
    functions: dict[str, list[Instruction]] = {}
    code: list[Instruction] = []
    places: list[Place] = []
    labels: list[str] = []
    fresh = True
    for line in text.splitlines():
        if name := re.match(r"\s*\.section\s+\.text\.(\w+)", line):
            code = functions.setdefault(name[1], [])
        elif place := re.match(r'\s*//## File "(.*?)", line (\d+)', line):
            places, fresh = ([] if fresh else places) + [(place[1], int(place[2]))], False
        elif label := re.match(r"(\.L_\w+):", line):
            labels.append(label[1])
        elif found := re.match(r"\s*/\*\w{4,}\*/\s+{?\s*(@!?\w+\s+)?([A-Z][\w.]*)(.*)", line):
            guard, opcode, operands = found.groups()
            jumps = opcode in ("BRA", "BRA.U", "SYNC", "BRK")
            target = re.search(r"\.L_\w+", operands) if jumps else None
            is_conditional = guard is not None or bool(re.match(r"\s*!?U?P\d", operands))
            code.append(Instruction(opcode, places, labels, target and target[0], is_conditional))
            labels, fresh = [], True
    return functions


class Flow:
    """The ways through a function."""

    def __init__(self, code: list[Instruction]):
        self.code = code
        starts = {label: i for i, each in enumerate(code) for label in each.labels}
        self.jumps = {i: starts[each.target] for i, each in enumerate(code) if each.target}
        ends = {start: end for end, start in self.jumps.items() if start < end}
        self.loops = [range(start, end + 1) for start, end in ends.items()]
        self.block = next(loop for loop in self.loops if code[loop[-1]].comment == "each block")

    def reached_from(self, start: int) -> set[int]:
        """Going forward, within the block."""
        reached = {start}
        for i in range(start, self.block.stop):
            if i not in reached:
                continue
            if i in self.jumps:
                reached.add(max(self.jumps[i], i))
            if i not in self.jumps or self.code[i].is_conditional:
                reached.add(i + 1)
        return reached.intersection(self.block)

    def sides_of(self, branch: int) -> list[set[int]]:
        """What only one of its two ways leads to: the longer first, or that of the next line."""
        one, other = self.reached_from(branch + 1), self.reached_from(self.jumps[branch])
        sides = [one - other, other - one]
        if "else" not in self.code[branch].comment:
            return sorted(sides, key=len, reverse=True)
        file, line = self.code[branch].places[0]
        return sorted(sides, key=lambda s: -sum((file, line + 1) in self.code[i].places for i in s))


def weights(code: list[Instruction]) -> list[int]:
    """How often each instruction is issued for a block."""
    flow = Flow(code)
    counts = [4 if i in flow.block else 0 for i in range(len(code))]
    for branch, target in flow.jumps.items():
        comment = code[branch].comment.replace("rare", "in 0 warps")
        said = re.fullmatch(r"in (\d) warps?(?:, else in (\d))?", comment)
        if said and branch in flow.block and target > branch and code[branch].is_conditional:
            for side, warps in zip(flow.sides_of(branch), said.groups("4"), strict=True):
                for i in side:
                    counts[i] = min(counts[i], int(warps))
    for loop in flow.loops:
        if loop == flow.block or counts[loop[-1]] == 0:
            continue
        turns = re.fullmatch(r"(\d+) turns?", code[loop[-1]].comment)
        if turns is None:
            sys.exit(f"check-kernels: the loop at {code[loop[-1]].places[0]} needs its turns")
        for i in loop:
            counts[i] *= int(turns[1])
    return counts


def instructions_per_block(code: list[Instruction]) -> int:
    return sum(weights(code))
