"""Reads enough of a dump, in MLIR or LLVM IR, to say what each value is for and what could take
its place. It goes by the text. A wrong guess costs a mutant that does not verify, or its kind."""

import re
from dataclasses import dataclass, field
from functools import cached_property

NAME = r"%[\w.$-]+(?:#\d+)?"
LLVM_TYPE = r"<\d+ x \w+>|(?<![%.\w])(?:i\d+|float|double|ptr)\b"
LABEL = re.compile(r"\s*(\^bb\d+|[\w.]+)(?:\(.*\))?:(?:\s|$)")
FUNCTION = re.compile(r"\s*(?:define|\w+\.func) ")
LOOP = re.compile(r"scf\.(?:for|forall|parallel)|affine\.(?:for|parallel)|gpu\.launch(?:_func)?")
# What follows these is no longer a bound of the loop or a size of the launch.
AFTER_BOUNDS = re.compile(r" (?:iter_args|shared_outs|init|args) ?\(|$")
STORE = re.compile(r"store|transfer_write|atomic|scatter|\bst\.(?:global|shared)")
ACCESS = re.compile(
    rf"{STORE.pattern}|load|transfer_read|gather|subview|_slice|async_copy|memdesc_index|"
    r"\bld\.|ldmatrix|cp\.async"
)


@dataclass(eq=False)
class Value:
    name: str
    type: str | None
    # Of the lines that can use it.
    depth: int
    flows_to: list["Value"] = field(default_factory=list)
    # What it serves as at once: data, address, mask, guard (of a store) or bound.
    serves_as: set[str] = field(default_factory=set)

    @cached_property
    def reach(self) -> set["Value"]:
        found: set[Value] = set()
        pending = list(self.flows_to)
        while pending:
            if (value := pending.pop()) not in found:
                found.add(value)
                pending += value.flows_to
        return found

    @cached_property
    def roles(self) -> set[str]:
        roles = self.serves_as.union(*(value.serves_as for value in self.reach))
        is_induction = "bound" in roles and self in self.reach
        return {"bound"} if is_induction else roles


@dataclass
class Use:
    start: int
    end: int
    value: Value
    role: str | None = None


@dataclass
class Operation:
    line_index: int
    # Without its location or comment.
    code: str
    name: str
    block: str
    result: Value | None
    # The values that it could use, in the order of their definitions.
    visible: list[Value]
    uses: list[Use] = field(default_factory=list)


def code_of(line: str) -> str:
    return re.sub(r"\s+(?:loc\(#\w+\)|(?://|; preds).*)$", "", line)


def parts(text: str) -> list[str]:
    """Splits at the commas outside brackets."""
    found, depth = [""], 0
    for character in text.replace("->", "→"):
        depth += (character in "<([{") - (character in ">)]}")
        if character == "," and depth == 0:
            found.append("")
        else:
            found[-1] += character
    return [each.strip().replace("→", "->") for each in found]


def compared(operand_type: str) -> str:
    return re.sub(r"(?:[if]\d+|index|float|double|ptr)(?=$|[>,])", "i1", operand_type, count=1)


def llvm_type(name: str, code: str) -> str | None:
    types: list[str] = re.findall(LLVM_TYPE, code.split("=")[1])
    if name in ("getelementptr", "alloca"):
        return "ptr"
    if not types or name == "shufflevector":
        return None
    if name == "extractelement":
        return types[0].split()[-1].rstrip(">")
    if name.endswith("cmp"):
        return compared(types[0])
    return types[-1] if " to " in code or name == "select" else types[0]


def mlir_type(name: str, code: str) -> str | None:
    if re.fullmatch(r"affine\.(?:apply|min|max)|gpu\.\w+_(?:id|dim)|\w+\.(?:dim|index)", name):
        return "index"
    if " : " not in code or code.endswith("{"):
        return "i1" if code.endswith(("true", "false")) else None
    stated = code.rsplit(" : ", 1)[1].strip()
    if name in ("memref.load", "affine.load"):
        return str(re.findall(r"([a-z]\d+|index)[>,]", stated)[0])
    if member := re.search(r"extractvalue \S+\[(\d+)\] : !llvm\.struct<\((.*)\)>", code):
        return parts(member[2])[int(member[1])].replace("ptr", "!llvm.ptr")
    if "cmp" in name:
        return compared(stated)
    if name.endswith(("value", "extractelement", "shufflevector", "shuffle")):
        return None
    last = re.split(r" (?:->|to|into) ", stated)[-1].split(" from ")[0]
    return parts(last)[0 if name.endswith(("getelementptr", "addptr")) else -1]


def is_condition(value: Value) -> bool:
    return bool(re.search(r"(?:^|[x ])i1\b", value.type or ""))


def arguments_of(code: str, name: str, is_llvm: bool) -> list[tuple[str, str | None]]:
    """The values that a line defines for the code within or after it."""
    if FUNCTION.match(code) and is_llvm:
        return [(b, a) for a, b in re.findall(rf"[(,] ?(\w+) (?:[^,%]* )?({NAME})", code)]
    if FUNCTION.match(code) or LABEL.match(code):
        typed = re.finditer(rf"({NAME}): ", code)
        ends = r"\)?:?$|\) .*| \{.*| loc\(.*"
        return [(each[1], re.sub(ends, "", parts(code[each.end() :])[0])) for each in typed]
    if not name or not code.endswith("{"):
        return []
    stated = re.search(r" : (i\d+) \{$", code)
    bounds = AFTER_BOUNDS.split(code)[0].partition(name)[2]
    heads = re.findall(rf"({NAME}) = |\(([^()]*)\) (?:=|in) ", bounds)
    counters = re.findall(NAME, " ".join(map("".join, heads)))
    carried = re.findall(rf"[( ]({NAME}) = ", code.partition(name)[2])
    counter_type = stated[1] if stated else "index" if LOOP.fullmatch(name) else None
    return [(each, counter_type if each in counters else None) for each in {*carried, *counters}]


class Dump:
    def __init__(self, text: str, is_llvm: bool) -> None:
        self.lines = text.split("\n")
        self.is_llvm = is_llvm
        self.operations: list[Operation] = []
        starts = [index for index, line in enumerate(self.lines) if FUNCTION.match(line)]
        for start, end in zip(starts, [*starts[1:], len(self.lines)]):
            self.read_function(start, end)

    def read_function(self, start: int, end: int) -> None:
        operations: list[Operation] = []
        visible: list[Value] = []
        block = "entry" if self.is_llvm else "^bb0"
        # For each block so far, the values that are visible at its end, and its arguments.
        left_by: dict[str, list[Value]] = {}
        arguments: dict[str, list[Value]] = {}
        defined: list[tuple[int, Value]] = []
        for index in range(start, end):
            code = code_of(self.lines[index])
            depth = len(code) - len(code.lstrip())
            label = LABEL.match(code)
            head = re.match(rf'\s*(?:({NAME})([^=]*) = )?(?:tail |")?([a-z][\w.]*)', code)
            name = head[3] if head else ""
            if label and label[1] not in ("entry", "^bb0"):
                left_by[block] = visible
                sources = re.findall(r"\^bb\d+|(?<=%)[\w.]+", self.lines[index][len(code) :])
                earlier = [left_by[each] for each in sources if each in left_by] or [[]]
                visible = [each for each in earlier[0] if all(each in one for one in earlier)]
                block = label[1]
            elif code and not label:
                visible = [each for each in visible if each.depth <= depth]
            new = [
                Value(*each, depth + 1) for each in sorted(arguments_of(code, name, self.is_llvm))
            ]
            if label:
                arguments[label[1]] = sorted(new, key=lambda each: code.index(f"{each.name}:"))
            elif head and index != start and depth > 0:
                result = None
                if head[1]:
                    type_of = llvm_type if self.is_llvm else mlir_type
                    result = Value(head[1], None if head[2] else type_of(name, code), depth)
                    new.append(result)
                operations.append(Operation(index, code, name, block, result, visible))
            visible = visible + new
            defined += [(index, each) for each in new]

        by_name: dict[str, list[tuple[int, Value]]] = {}
        for index, value in defined:
            by_name.setdefault(value.name, []).append((index, value))
        blocks = list(dict.fromkeys(each.block for each in operations))
        for operation in operations:
            self.find_uses(operation, by_name)
            for use in operation.uses:
                use.role = self.role_of(operation, use, operations, blocks)
                if use.role:
                    use.value.serves_as.add(use.role)
                elif operation.result:
                    use.value.flows_to.append(operation.result)
            for branch in re.finditer(r"(\^bb\d+)\(([^:]*):", operation.code):
                passed = [
                    use for use in operation.uses if branch.start() < use.start < branch.end()
                ]
                for use, argument in zip(passed, arguments.get(branch[1], [])):
                    use.value.flows_to.append(argument)
        self.operations += operations

    @staticmethod
    def find_uses(operation: Operation, by_name: dict[str, list[tuple[int, Value]]]) -> None:
        """Sibling regions reuse names, so the latest definition counts. A phi may use a later."""
        first = operation.code.index(
            operation.name, operation.code.find(" = ") * bool(operation.result)
        )
        for match in re.compile(NAME).finditer(operation.code, first):
            definitions = by_name.get(match[0].split("#")[0], [])
            if definitions and all(index != operation.line_index for index, _ in definitions):
                earlier = [value for index, value in definitions if index < operation.line_index]
                value = earlier[-1] if earlier else definitions[0][1]
                operation.uses.append(Use(match.start(), match.end(), value))

    def role_of(
        self, operation: Operation, use: Use, operations: list[Operation], blocks: list[str]
    ) -> str | None:
        name, code = operation.name, operation.code
        before = code[: use.start]
        if LOOP.fullmatch(name) or name == "iree_codegen.yield":
            if len(before) < len(AFTER_BOUNDS.split(code)[0]):
                return "bound"
            return "address" if use.value.type == "index" else "data"
        if "assume" in name or "@llvm.assume" in code:
            return None
        if name in ("br", "cf.cond_br", "llvm.cond_br", "scf.if") and "^" not in before:
            return self.role_of_condition(operation, operations, blocks)
        if name.endswith(("getelementptr", "addptr")):
            return "address"
        if name.endswith("select") and use is operation.uses[0]:
            return "mask"
        action = code if name in ("call", "llvm.inline_asm") else name
        if ACCESS.search(action):
            if is_condition(use.value):
                return "guard" if STORE.search(action) else "mask"
            is_index = before.count("[") > before.count("]") and name != "llvm.inline_asm"
            return "address" if is_index or "ptr" in (use.value.type or "") else "data"
        if name in ("ret", "return") or name.endswith(("yield", "return", "call")):
            return "data"
        return None

    def role_of_condition(
        self, branch: Operation, operations: list[Operation], blocks: list[str]
    ) -> str:
        if branch.name == "scf.if":
            closing = branch.code.removesuffix(branch.code.lstrip()) + "}"
            end = branch.line_index
            while not self.lines[end].startswith(closing):
                end += 1
            guarded = [each for each in operations if branch.line_index < each.line_index < end]
        else:
            targets = re.findall(r"\^bb\d+|(?<=label %)[\w.]+", branch.code)
            later = blocks[blocks.index(branch.block) + 1 :]
            # MLIR's loops, and clang's at first, test at their head. Rotated ones branch back.
            is_head = any(
                re.search(rf"{re.escape(branch.block)}(?![\w.])", each.code)
                for each in operations
                if each.block in later and each.name.endswith("br")
            )
            tests_first = not self.is_llvm or "cond" in branch.block
            if is_head and tests_first or any(each not in later for each in targets):
                return "bound"
            guarded = [each for each in operations if each.block == targets[0]]
        return "guard" if any(STORE.search(each.name) for each in guarded) else "mask"
