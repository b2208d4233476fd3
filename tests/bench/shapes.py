"""Synthetic logs that each grow in one direction: more stages, more functions, longer lines."""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from textwrap import indent

Log = Iterator[str]

FUNCTION_PASSES = ["cse", "canonicalize", "licm"]


def mlir_header(name: str, phase: str = "After", failed: bool = False) -> str:
    title = name.title() + (" Failed" if failed else "")
    return f"// -----// IR Dump {phase} {title} ({name}) //----- //\n"


def mlir_function(name: str, constant: int, attributes: str = "") -> str:
    return f"""func.func @{name}(%arg0: i64) -> i64 {{
  %k = arith.constant {attributes}{constant} : i64
  %0 = arith.muli %arg0, %k : i64
  return %0 : i64
}}
"""


def container(head: str, children: Iterable[str]) -> Log:
    yield head + " {\n"
    yield from (indent(child, "  ") for child in children)
    yield "}\n"


def mlir_dump(name: str, text: Iterable[str], phase: str = "After") -> Log:
    yield mlir_header(name, phase)
    yield from text
    yield "\n"


def gpu_module(number: int, kernel: str, constant: int) -> str:
    return "".join(container(f"gpu.module @m{number}", [mlir_function(kernel, constant)]))


def stages(count: int, in_module: bool = False) -> Log:
    for stage in range(count):
        function = [mlir_function("f", stage // 2)]
        yield from mlir_dump(f"p{stage % 50}", container("module", function) if in_module else function)


def loose_functions(count: int, phase: str = "After", attributes: str = "") -> Log:
    """Each function's passes in turn, as one thread prints them."""
    for number in range(count):
        for step, name in enumerate(FUNCTION_PASSES):
            text = mlir_function(f"f{number}", step, attributes.format(number))
            yield from mlir_dump(name, [text], phase)


def functions(count: int, phase: str = "After") -> Log:
    def module(constant: int) -> Log:
        return container("module", (mlir_function(f"f{number}", constant) for number in range(count)))

    yield from mlir_dump("first", module(0), phase)
    yield from loose_functions(count, phase)
    yield from mlir_dump("last", module(7), phase)


def late_module(count: int, phase: str = "After") -> Log:
    """No dump shows the module until its functions' passes are over."""
    yield from loose_functions(count, phase)
    bodies = (mlir_function(f"f{number}", 7) for number in range(count))
    yield from mlir_dump("last", container("module", bodies), phase)


def aliases(count: int) -> Log:
    def module(constant: int) -> Log:
        yield from (f"#map{number} = affine_map<(d0) -> (d0 + {number})>\n" for number in range(count))
        bodies = (mlir_function(f"f{n}", constant, f"{{map = #map{n}}} ") for n in range(count))
        yield from container("module", bodies)

    yield from mlir_dump("first", module(0))
    yield from loose_functions(count, attributes="{{map = affine_map<(d0) -> (d0 + {})>}} ")
    yield from mlir_dump("last", module(7))


def namesakes(count: int, threads: int = 1, first_module: bool = True) -> Log:
    """One kernel name in many GPU modules. Threads interleave the dumps of neighbours."""

    def module(offset: int) -> Log:
        return container("module", (gpu_module(n, "k", n + offset) for n in range(count)))

    if first_module:
        yield from mlir_dump("first", module(0))
    for batch in range(0, count, threads):
        for step, name in enumerate(FUNCTION_PASSES[:2]):
            for number in range(batch, min(batch + threads, count)):
                yield from mlir_dump(name, [mlir_function("k", number + step * count)])
    yield from mlir_dump("last", module(count))


def loose_modules(count: int) -> Log:
    """Each GPU module is dumped after its kernel, and nothing shows what holds them."""
    for number in range(count):
        yield from mlir_dump("cse", [mlir_function(f"k{number}", 0)])
        for step, name in enumerate(["strip", "lower"]):
            yield from mlir_dump(name, [gpu_module(number, f"k{number}", step)])


def unnamed_modules(count: int) -> Log:
    """Nested modules that only their contents tell apart. Half declare one same function."""

    def inner(number: int, constant: int) -> str:
        declared = ["func.func private @alloc()\n"] * (number % 2)
        return "".join(container("module", [mlir_function(f"k{number}", constant), *declared]))

    def root(name: str, constant: int) -> Log:
        return mlir_dump(name, [*container("module", (inner(n, constant) for n in range(count))), "\n"])

    yield from root("first", 0)
    for number in range(count):
        yield from mlir_dump("lower", [inner(number, 1)])
    yield from root("last", 2)


def compilations(count: int) -> Log:
    for number in range(count):
        for step in range(3):
            function = mlir_function(f"f{number}", step)
            yield from mlir_dump(f"p{step}", container(f"module @m{number}", [function]))


def remarks(count: int, severity: str = "remark") -> Log:
    for number in range(count):
        yield mlir_header("cse", failed=severity == "error") + mlir_function(f"f{number}", 0)
        yield f"\nmodel.mlir:{number + 1}:3: {severity}: look here\n  %0 = arith.muli\n  ^\n"


def long_function(count: int, all_change: bool = False) -> Log:
    def body(step: int) -> Log:
        yield "func.func @f(%v0: i64) -> i64 {\n"
        for line in range(count):
            if all_change:
                yield f"  %v{line + 1} = arith.{['subi', 'andi', 'ori'][step]} %v{line}, %v{line} : i64\n"
            else:
                name = "subi" if (line * 5 + step * (line % 7)) % 13 == 0 else "addi"
                yield f"  %v{line + 1} = arith.{name} %v{line}, %v{line // 2} : i64\n"
        yield f"  return %v{count} : i64\n}}\n"

    for step in range(3):
        yield from mlir_dump(f"p{step}", body(step))


def llvm_header(name: str, unit: str) -> str:
    return f"; *** IR Dump After {name} on {unit} ***\n"


def llvm_function(name: str, constant: int) -> str:
    return f"define i64 @{name}(i64 %x) {{\n  %y = mul i64 %x, {constant}\n  ret i64 %y\n}}\n"


def llvm_module(name: str, source: str, parts: Iterable[str]) -> Log:
    yield llvm_header(name, "[module]")
    yield f"; ModuleID = '{source}'\nsource_filename = \"{source}\"\n\n"
    yield from parts


def llvm_compilations(count: int) -> Log:
    for number in range(count):
        yield from llvm_module("GlobalOptPass", f"m{number}", [llvm_function("f", 0)])
        for step in range(2):
            yield llvm_header("SROAPass", "f") + llvm_function("f", step)


def llvm_functions(count: int, promotes: bool = False) -> Log:
    def bodies(constant: int) -> Log:
        return (llvm_function(f"f{number}", constant) + "\n" for number in range(count))

    yield from llvm_module("GlobalOptPass", "m", bodies(0))
    for name in (f"f{number}" for number in range(count)):
        if promotes:
            yield (llvm_header("ArgumentPromotionPass", f"({name})") + "\n" + llvm_function(name, 9))
        for step, run in enumerate(["SROAPass", "GVNPass"]):
            yield llvm_header(run, name) + llvm_function(name, step)
    yield from llvm_module("GlobalDCEPass", "m", bodies(7))


def blocks(count: int) -> Log:
    for step in range(3):
        yield (llvm_header(f"P{step}Pass", "f") + "define i64 @f(i64 %x) {\nentry:\n  br label %b0\n")
        for block in range(count):
            name = "sub" if (block + step) % 89 == 0 else "add"
            yield f"\nb{block}:\n  %v{block} = {name} i64 %x, {block % 10}\n  br label %b{block + 1}\n"
        yield f"\nb{count}:\n  ret i64 %x\n}}\n"


def loops(count: int) -> Log:
    def before(loop: int) -> str:
        return f"\npre{loop}:\n  " + (f"br label %loop{loop}\n" if loop < count else "ret i64 %x\n")

    def body(loop: int, constant: int) -> str:
        branch = f"br i1 %c, label %loop{loop}, label %pre{loop + 1}"
        return f"\nloop{loop}:\n  %v{loop} = mul i64 %x, {constant}\n  {branch}\n"

    def function(name: str, constant: int) -> Log:
        yield (llvm_header(name, "f") + "define i64 @f(i64 %x, i1 %c) {\nentry:\n  br label %pre0\n")
        yield from (before(loop) + body(loop, constant) for loop in range(count))
        yield before(count) + "}\n"

    yield from function("LCSSAPass", 0)
    for loop in range(count):
        for step, name in enumerate(["LICMPass", "LoopRotatePass"]):
            yield llvm_header(name, f"loop %loop{loop} in function f")
            yield f"\n; Preheader:{before(loop)}\n; Loop:{body(loop, step)}\n; Exit blocks{before(loop + 1)}"
    yield from function("GVNPass", 1)


def constant_line(size: int, opening: str, element: str, closing: str, llvm: bool = False) -> Log:
    """Two dumps of a line of `size` bytes, which differ in one element in its middle."""
    digits = random.Random(1)
    stretch = "".join(element.format(digits.randrange(10)) for _ in range(1000))

    def line(step: int) -> Log:
        half = [stretch] * (size // len(stretch) // 2)
        yield from [opening, *half, element.format(step), *half, closing]

    for step in range(2):
        if llvm:
            parts = ["@g = constant ", *line(step), "\n\n", llvm_function("f", 0)]
            yield from llvm_module(f"P{step}Pass", "m", parts)
        else:
            head = "func.func @f() {\n  %c = arith.constant "
            yield from mlir_dump(f"p{step}", [head, *line(step), " : tensor<9xi8>\n  return\n}\n"])


def oversized_dump(size: int, separator: str) -> Log:
    stretch = f"  %0 = arith.addi %a, %a : i64{separator}" * 1000
    yield from mlir_dump(
        "p", ["func.func @f(%a: i64) {\n", *[stretch] * (size // len(stretch)), "\n}\n"]
    )


LINES: dict[str, Callable[[int], Log]] = {
    "hex-line": partial(constant_line, opening='dense<"0x', element="A{}", closing='">'),
    "list-line": partial(constant_line, opening="dense<[", element="{}, ", closing="0]>"),
    "nested-line": partial(
        constant_line, opening="dense<[", element="[-{}.5e+00, 1.0], ", closing="[0.0, 0.0]]>"
    ),
    "llvm-array": partial(
        constant_line, opening="[9 x i32] [", element="i32 {}, ", closing="i32 0]", llvm=True
    ),
    "llvm-string": partial(
        constant_line, opening='[9 x i8] c"', element="\\0{}", closing='"', llvm=True
    ),
}

# With each shape, a size at which reading it takes several times as long as starting irscope.
SHAPES: dict[str, tuple[Callable[[int], Log], int]] = {
    "stages": (stages, 3000),
    "module-stages": (partial(stages, in_module=True), 3000),
    "functions": (functions, 1000),
    "functions-before": (partial(functions, phase="Before"), 1000),
    "loose-functions": (loose_functions, 1000),
    "late-module": (late_module, 1000),
    "late-module-before": (partial(late_module, phase="Before"), 1000),
    "aliases": (aliases, 1000),
    "namesakes": (namesakes, 1000),
    "namesakes-threads": (partial(namesakes, threads=4), 1000),
    "namesakes-late": (partial(namesakes, first_module=False), 1000),
    "loose-modules": (loose_modules, 1000),
    "unnamed-modules": (unnamed_modules, 1000),
    "compilations": (compilations, 1000),
    "remarks": (remarks, 2000),
    "errors": (partial(remarks, severity="error"), 2000),
    "lines": (long_function, 5000),
    "changed-lines": (partial(long_function, all_change=True), 5000),
    "llvm-compilations": (llvm_compilations, 1000),
    "llvm-functions": (llvm_functions, 1000),
    "llvm-promotion": (partial(llvm_functions, promotes=True), 1000),
    "blocks": (blocks, 3000),
    "loops": (loops, 1000),
    **{name: (write, 1_000_000) for name, write in LINES.items()},
}
