"""The one-line faults that fit the operations of a dump, and the kind of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mutation.operators import (
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    LLVM_RULES,
    MLIR_RULES,
    MLIR_VALUE,
    SIGNED_PREDICATES,
    Mutation,
    Rule,
    off_by_one,
    swaps,
)
from operation.dataflow import Dump, Operation, is_condition

KINDS = ("arithmetic", "constant", "address", "mask", "bound", "store")
# A wrong operand is one of this many values of its type that were defined last.
NEARBY = 4


def replacements(kind: str, before: str, pairs: str) -> Iterator[Rule]:
    """As swaps(), from the first of each pair to the second only."""
    return (rule for number, rule in enumerate(swaps(kind, before, pairs)) if number % 2 == 0)


def literals(kind: str, within: str) -> Iterator[Rule]:
    """Moves the first or the last number in a list that begins with `within`."""
    yield from off_by_one(kind, rf"{within}(?:[^\])]*?[ ])??", r"[\]),]| [-+]")
    yield from off_by_one(kind, rf"{within}[^\])]* ", r"[\])]")


# Each makes a condition false where it was true.
NARROWER = "slt/sgt slt/eq sgt/slt sgt/eq ult/ugt ult/eq ugt/ult sle/slt sge/sgt eq/ne ne/eq"
NARROWER += " ogt/olt olt/ogt oge/olt une/oeq"
PREDICATE = r'cmp[if]?(?: samesign)? "?'
DIALECT = r"= llvm\.(?:intr\.)?"
MAP = r"affine_map<[^>]*-> \("

BOTH_RULES = (
    *replacements("narrower", PREDICATE, NARROWER),
    *swaps("address", r"sreg\.(?:tid|ctaid)\.", "x/y"),
)

MORE_LLVM_RULES = (
    *off_by_one("constant", r"splat \(\w+ ", r"\)"),
    *off_by_one("constant", r"[< ]i\d+ ", r"(?:, i\d+ -?\d+)*>(?!.*shufflevector)"),
    *off_by_one("address", r"getelementptr .*, i\d+ ", "$"),
    *off_by_one("address", r"(?:extract|insert)element .*, i\d+ ", "$"),
    *replacements("address", r"getelementptr(?: \w+)*? ", "i8/i16 i16/i8 i32/i16 float/i16"),
    *replacements("address", r"getelementptr(?: \w+)*? ", "double/float i64/i32"),
    *swaps("operator", r"@llvm\.vector\.reduce\.", "add/xor smax/smin"),
    Rule("narrower", r"br i1 [^,]+,", "br i1 false,"),
    Rule("narrower", r"= and (i1|<\d+ x i1>)", r"= xor \1"),
)

MORE_MLIR_RULES = (
    *swaps("operator", DIALECT, "add/sub add/mul fadd/fsub fmul/fdiv fadd/fmul sdiv/srem"),
    *swaps("operator", DIALECT, "udiv/urem smin/smax umin/umax maxnum/minnum maximum/minimum"),
    *swaps("operator", DIALECT, "and/or or/xor shl/lshr", r"\b(?: disjoint| exact)?(?!.*overflow)"),
    *swaps("signedness", DIALECT, "sext/zext sdiv/udiv srem/urem ashr/lshr sitofp/uitofp"),
    *swaps("signedness", DIALECT, "smin/umin smax/umax"),
    *swaps("signedness", r'llvm\.icmp "', SIGNED_PREDICATES),
    *swaps("predicate", r'llvm\.icmp "', INTEGER_PREDICATES),
    *swaps("predicate", r'llvm\.fcmp "', FLOAT_PREDICATES),
    Rule(
        "operands",
        rf'(= llvm\.(?:f?sub|[suf]div|[su]rem|shl|[al]shr|[if]cmp "\w+"|select {MLIR_VALUE},)) '
        rf"({MLIR_VALUE}), ({MLIR_VALUE})",
        r"\1 \3, \2",
    ),
    Rule("operands", rf"(fma[f (]+{MLIR_VALUE}), ({MLIR_VALUE}), ({MLIR_VALUE})", r"\1, \3, \2"),
    Rule("operands", rf"(cond_br {MLIR_VALUE}), (\^bb\d+), (\^bb\d+)$", r"\1, \3, \2"),
    *swaps("operator", r"(?:reduction |kind)<", "add/mul maxsi/minsi maximumf/minimumf"),
    *swaps("operator", r"subgroup_reduce +", "add/mul"),
    *off_by_one("constant", r"llvm\.mlir\.constant\((?:dense<)?", "[ >]"),
    *off_by_one("constant", r"constant[ (]dense<\[.*, ", r"\]>"),
    *replacements("narrower", r"constant[ (](?:dense<)?", "true/false"),
    *replacements("narrower", r"= (?:arith|llvm)\.", "andi/xori and/xor ori/andi"),
    *off_by_one("narrower", r"constant_mask \[(?:\d+, )*", r"\]"),
    # What an affine map is for depends on its users.
    *literals("map", MAP),
    *swaps("map", rf"{MAP}[^>]* ", "floordiv/ceildiv floordiv/mod"),
    Rule("map", rf"({MAP}[^>]*?) \+ ([ds]\d)", r"\1 - \2"),
    Rule("map", r"(affine\.apply affine_map<[^>]*-> \(.*)\)>", r"\1 + 1)>"),
    *swaps("map", r"affine\.", "min/max", r"(?= affine_map)"),
    *literals("map", r"linearize_index .*(?:by|into) \("),
    Rule("address", r"(indexing_maps = .*?-> \((?:d\d, )*)(d\d), (d\d)\)", r"\1\3, \2)"),
    *literals("address", r"(?:_slice|affine\.load|affine\.store|getelementptr) [^\[]*\["),
    *literals("address", r"vector\.(?:extract|insert|shuffle) [^\[]*\["),
    *literals("address", r"llvm\.(?:shufflevector|extractvalue) [^\[]*\["),
    Rule("address", r"(affine\.(?:load|store) [^\]]*)\]", r"\1 + 1]"),
    *replacements("address", r"getelementptr .*-> !llvm\.ptr\S*, ", "f32/f16 i32/i16 f16/f32"),
    *swaps("address", r"(?:thread_id|block_id|get_program_id) +", "x/y"),
    Rule(
        "address",
        r"end = (\d+) : i32, start = 0 ",
        lambda match: f"end = {int(match[1]) + 1} : i32, start = 1 ",
    ),
    *literals("bound", r"scf\.forall .*?\) (?:=|in) \("),
    *literals("bound", r"(?:scf\.forall|affine\.parallel) .* (?:to|step) \("),
    *off_by_one("bound", r"affine\.for .* step ", " "),
    *literals("bound", rf"affine\.for .*{MAP}"),
)


@dataclass(frozen=True)
class Fault:
    kind: str
    # Its own kind is the sort of edit, such as `operator`.
    mutation: Mutation


def kind_for(roles: set[str]) -> str:
    """Of a fault in a computation whose result has these roles."""
    if "address" in roles:
        return "address"
    if "data" in roles:
        return "arithmetic"
    return "bound" if "bound" in roles else "mask"


def kind_of(edit: str, operation: Operation, roles: set[str]) -> str | None:
    result = operation.result
    if edit == "narrower":
        decides = result is None or is_condition(result)
        return "store" if decides and "guard" in roles else None
    if edit in ("address", "bound"):
        return edit
    if edit == "loop" or roles == {"bound"}:
        return "bound" if "bound" in roles else "constant"
    if result and is_condition(result):
        return "mask"
    if edit == "constant":
        return "constant"
    is_access = any(use.role == "address" for use in operation.uses)
    return "address" if is_access else kind_for(roles)


def roles_of(operation: Operation) -> set[str]:
    own = {use.role for use in operation.uses if use.role}
    if operation.result is None or operation.code.endswith("{"):
        return own
    return operation.result.roles


def wrong_operands(operation: Operation, roles: set[str]) -> Iterator[tuple[str, str]]:
    """Gives each edit's kind and code."""
    code = operation.code
    if re.search(r"phi|value$|yield|ret(?:urn)?$|assume|dealloc|unrealized|^hal\.", operation.name):
        return
    for use in operation.uses:
        if not use.value.type or "memref" in use.value.type or "#" in code[use.start : use.end]:
            continue
        served = {use.role} if use.role and use.role != "data" else roles
        kind = kind_of("operand", operation, served) if not use.role else kind_for(served)
        alike = [each for each in operation.visible if each.type == use.value.type]
        for other in [each for each in alike if each is not use.value][-NEARBY:]:
            edited = code[: use.start] + other.name + code[use.end :]
            yield kind or "mask", edited
            if "guard" in served:
                yield "store", edited


def faults_in(dump: Dump, line_indexes: set[int]) -> Iterator[Fault]:
    """Some do not verify, and some change no result."""
    rules: Sequence[Rule] = (
        (*LLVM_RULES, *MORE_LLVM_RULES) if dump.is_llvm else (*MLIR_RULES, *MORE_MLIR_RULES)
    )
    patterns = [(rule, re.compile(rule.pattern)) for rule in (*rules, *BOTH_RULES)]
    for operation in dump.operations:
        if operation.line_index not in line_indexes or not (roles := roles_of(operation)):
            continue
        code, line = operation.code, dump.lines[operation.line_index]
        edits = [(kind, "wrong operand", new) for kind, new in wrong_operands(operation, roles)]
        for rule, pattern in patterns:
            new = pattern.sub(rule.replacement, code, count=1)
            # Some of the mutation sweep's rules add operations.
            if new != code and "\n" not in new and (kind := kind_of(rule.kind, operation, roles)):
                edits.append((kind, rule.kind, new))
        for kind, edit, new in dict.fromkeys(edits):
            yield Fault(kind, Mutation(edit, operation.line_index, line, new + line[len(code) :]))
