"""The ways to get one operation of LLVM IR or MLIR wrong. Each edits one line of a dump."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

KINDS = ("operator", "predicate", "constant", "signedness", "operands", "dropped", "loop")


@dataclass(frozen=True)
class Rule:
    kind: str
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]


@dataclass(frozen=True)
class Mutation:
    kind: str
    line_index: int
    old: str
    new: str

    def applied_to(self, text: str) -> str:
        lines = text.split("\n")
        lines[self.line_index] = self.new
        return "\n".join(lines)

    def __str__(self) -> str:
        old, new = (
            " ".join(re.sub(r" loc\(.*", "", line).split()) for line in (self.old, self.new)
        )
        return f"{self.kind}: `{old}` to `{new}`"


def swaps(kind: str, before: str, pairs: str, after: str = r"\b") -> Iterator[Rule]:
    """Each word of a pair `a/b` replaces the other, where it stands between these patterns."""
    for pair in pairs.split():
        first, second = pair.split("/")
        for old, new in ((first, second), (second, first)):
            yield Rule(kind, f"({before}){old}{after}", rf"\g<1>{new}")


def off_by_one(kind: str, before: str, after: str) -> Iterator[Rule]:
    def moved(step: int) -> Callable[[re.Match[str]], str]:
        def replace(match: re.Match[str]) -> str:
            number = match[2]
            return match[1] + (
                f"{float(number) + step:e}" if "." in number else f"{int(number) + step}"
            )

        return replace

    for step in (1, -1):
        yield Rule(kind, rf"({before})(-?\d+(?:\.\d+e[-+]\d+)?)(?={after})", moved(step))


INTEGER_PREDICATES = "eq/ne slt/sle sgt/sge ult/ule ugt/uge slt/sgt ult/ugt"
SIGNED_PREDICATES = "slt/ult sle/ule sgt/ugt sge/uge"
FLOAT_PREDICATES = "oeq/une olt/ole ogt/oge olt/ogt olt/ult ogt/ugt ole/ule oge/uge ord/uno"

FLAGS = r"(?: (?:nuw|nsw|exact|disjoint|nneg|samesign)\b)*"
# The new operation may not take the old one's flags.
WITHOUT_FLAGS = rf"\b{FLAGS}"
LLVM_VALUE = r"[-+%\w.]+"
LLVM_BINARY = r"= (?:f?add|f?sub|f?mul|[suf]div|[su]rem|shl|[al]shr|and|or|xor|[if]cmp|select) "

LLVM_RULES = (
    *swaps(
        "operator",
        "= ",
        "add/sub add/mul and/or or/xor shl/lshr sdiv/srem udiv/urem",
        WITHOUT_FLAGS,
    ),
    *swaps("operator", "= ", "fadd/fsub fmul/fdiv fadd/fmul"),
    *swaps("operator", r"@llvm\.", "smin/smax umin/umax"),
    *swaps("predicate", f"icmp{FLAGS} ", INTEGER_PREDICATES),
    *swaps("predicate", "fcmp ", FLOAT_PREDICATES),
    *off_by_one("constant", f"{LLVM_BINARY}.* ", ",|$"),
    *off_by_one("constant", r"(?:store|ret) \w+ ", ",|$"),
    *swaps(
        "signedness", "= ", "sext/zext sdiv/udiv srem/urem ashr/lshr sitofp/uitofp", WITHOUT_FLAGS
    ),
    *swaps("signedness", "icmp ", SIGNED_PREDICATES),
    *swaps("signedness", r"@llvm\.", "smin/umin smax/umax"),
    Rule(
        "operands",
        rf"(= (?:f?sub|[suf]div|[su]rem|shl|[al]shr|[if]cmp) .*)(?<= )({LLVM_VALUE}), ({LLVM_VALUE})$",
        r"\1\3, \2",
    ),
    Rule("operands", r"(= select [^,]+), ([^,]+), ([^,]+)$", r"\1, \3, \2"),
    Rule("operands", r"(br i1 [^,]+), (label [^,]+), (label [^,]+)", r"\1, \3, \2"),
    Rule("dropped", r"= and (\w+) (%[\w.]+), .*", r"= or \1 \2, 0"),
    Rule("dropped", r"(= select [^,]+), ([^,]+), ([^,]+)$", r"\1, \2, \2"),
    Rule("dropped", r"(= select [^,]+), ([^,]+), ([^,]+)$", r"\1, \3, \3"),
    Rule("dropped", r"br i1 [^,]+,", "br i1 true,"),
    Rule("dropped", r"br i1 [^,]+,", "br i1 false,"),
    # clang names the step of a loop and, at first, its start shows in a phi.
    *off_by_one("loop", r"= phi i\d+ \[ ", ","),
    *off_by_one("loop", r"%(?:inc|dec)\d* = add .*, ", "$"),
)

MLIR_VALUE = r"%[\w#]+"
ARITH = r"arith\."


def moved_bound(part: str, step: int) -> Rule:
    """Moves the value after `part` in an scf.for, which takes two more operations to say."""

    def replace(match: re.Match[str]) -> str:
        stated = re.search(r" : (i\d+) \{$", match.string)
        kind = stated[1] if stated else "index"
        return (
            f"%by = arith.constant {step} : {kind}\n"
            f"%moved = arith.addi {match[2]}, %by : {kind}\n{match[1]}%moved"
        )

    return Rule("loop", rf"^(.*scf\.for {part} )({MLIR_VALUE})", replace)


MLIR_RULES = (
    *swaps(
        "operator",
        ARITH,
        "addi/subi addi/muli andi/ori ori/xori shli/shrui divsi/remsi divui/remui",
    ),
    *swaps("operator", ARITH, "addf/subf mulf/divf addf/mulf minsi/maxsi minui/maxui"),
    *swaps("operator", ARITH, "minimumf/maximumf minnumf/maxnumf"),
    *swaps("predicate", "cmpi ", INTEGER_PREDICATES),
    *swaps("predicate", "cmpf ", FLOAT_PREDICATES),
    *off_by_one("constant", r"arith\.constant (?:dense<)?", "[ >]"),
    *swaps("signedness", ARITH, "extsi/extui divsi/divui remsi/remui shrsi/shrui sitofp/uitofp"),
    *swaps("signedness", ARITH, "minsi/minui maxsi/maxui"),
    *swaps("signedness", "cmpi ", SIGNED_PREDICATES),
    Rule(
        "operands",
        rf"({ARITH}(?:sub[if]|div\w+|rem\w+|sh\w+|cmp[if] \w+,|select {MLIR_VALUE},)) "
        rf"({MLIR_VALUE}), ({MLIR_VALUE})",
        r"\1 \3, \2",
    ),
    Rule("operands", rf"\[({MLIR_VALUE}), ({MLIR_VALUE})\]", r"[\2, \1]"),
    Rule("dropped", rf"({ARITH}(?:andi|min\w+|max\w+)) ({MLIR_VALUE}), {MLIR_VALUE}", r"\1 \2, \2"),
    Rule("dropped", rf"(select {MLIR_VALUE}), ({MLIR_VALUE}), ({MLIR_VALUE})", r"\1, \2, \2"),
    Rule("dropped", rf"(select {MLIR_VALUE}), ({MLIR_VALUE}), ({MLIR_VALUE})", r"\1, \3, \3"),
    Rule("dropped", rf"vector\.create_mask {MLIR_VALUE}", "arith.constant dense<true>"),
    moved_bound(r"\S+ =", 1),
    moved_bound(".* to", -1),
    moved_bound(".* to", 1),
    moved_bound(".* step", 1),
    *off_by_one("loop", r"affine\.for .*(?:=|to) ", " "),
)


def mutations_of(text: str, rules: Sequence[Rule], choices: random.Random) -> list[Mutation]:
    """In a random order. Some may not verify, and some may change nothing that a run shows."""
    found = {}
    for index, old in enumerate(text.split("\n")):
        if old.startswith(("declare", "#")):
            continue
        for rule in rules:
            new = re.sub(rule.pattern, rule.replacement, old, count=1)
            if new != old:
                found[index, new] = Mutation(rule.kind, index, old, new)
    return choices.sample(list(found.values()), len(found))
