"""Kernels that run one matrix instruction in each block, on tiles of `a`, `b` and `sums`.

A tile of `a` is 16 rows of 32 bytes, and one of `b` as many columns. A tile of `sums` is 16 by 16,
row-major, and is updated in place. At least its upper left 8 by 8 is computed.
"""

SUM_BYTES = {"f16": 2, "f32": 4}


def registers(name: str, count: int) -> str:
    return "{" + ", ".join(f"%{name}{index}" for index in range(count)) + "}"


def kernel(target: str, sums: str, threads: int, body: str) -> str:
    return f""".version 8.7
.target {target}
.address_size 64
.visible .entry product(.param .u64 a, .param .u64 b, .param .u64 sums) .reqntid {threads} {{
.reg .b32 %a<8>, %b<8>, %c<8>, %r<4>, %thread, %group, %member;
.reg .b64 %inA, %inB, %inSums, %d<2>;
.reg .pred %p;
ld.param.u64 %inA, [a];
ld.param.u64 %inB, [b];
ld.param.u64 %inSums, [sums];
mov.u32 %r0, %ctaid.x;
mad.wide.u32 %inA, %r0, 512, %inA;
mad.wide.u32 %inB, %r0, 512, %inB;
mad.wide.u32 %inSums, %r0, {256 * SUM_BYTES[sums]}, %inSums;
mov.u32 %thread, %tid.x;
bfe.u32 %group, %thread, 2, 3;
and.b32 %member, %thread, 3;
{body}
ret;
}}
"""


def wmma(target: str, factors: str, sums: str) -> str:
    k = 8 if factors == "tf32" else 16
    shape = f"m16n16k{k}"
    a, b = (registers(name, 8 if factors == "f16" else 4) for name in "ab")
    c = registers("c", 2 * SUM_BYTES[sums])
    types = f"{sums}.{sums}" if factors == "f16" else f"{sums}.{factors}.{factors}.{sums}"
    body = f"""wmma.load.a.sync.aligned.row.{shape}.{factors} {a}, [%inA], {k};
wmma.load.b.sync.aligned.col.{shape}.{factors} {b}, [%inB], {k};
wmma.load.c.sync.aligned.row.{shape}.{sums} {c}, [%inSums], 16;
wmma.mma.sync.aligned.row.col.{shape}.{types} {c}, {a}, {b}, {c};
wmma.store.d.sync.aligned.row.{shape}.{sums} [%inSums], {c}, 16;"""
    return kernel(target, sums, 32, body)


def load_fragments(sums: str) -> str:
    """Of fp8. The rows from 8 on are zero."""
    size = SUM_BYTES[sums]
    return f"""shl.b32 %r1, %member, 2;
mad.lo.u32 %r1, %group, 32, %r1;
mad.wide.u32 %inA, %r1, 1, %inA;
mad.wide.u32 %inB, %r1, 1, %inB;
mad.wide.u32 %inSums, %group, {16 * size}, %inSums;
mad.wide.u32 %inSums, %member, {2 * size}, %inSums;
ld.global.b32 %a0, [%inA];
ld.global.b32 %a2, [%inA+16];
ld.global.b32 %b0, [%inB];
ld.global.b32 %b1, [%inB+16];
mov.b32 %a1, 0;
mov.b32 %a3, 0;
mov.b32 %c1, 0;
mov.b32 %c2, 0;
mov.b32 %c3, 0;"""


def mma(target: str, factors: str, sums: str) -> str:
    a, b, c = registers("a", 4), registers("b", 2), registers("c", SUM_BYTES[sums])
    vector, upper = (".v2", registers("c", 2)) if sums == "f32" else ("", "%c0")
    body = f"""{load_fragments(sums)}
ld.global{vector}.b32 {upper}, [%inSums];
mma.sync.aligned.m16n8k32.row.col.{sums}.{factors}.{factors}.{sums} {c}, {a}, {b}, {c};
st.global{vector}.b32 [%inSums], {upper};"""
    return kernel(target, sums, 32, body)


def wgmma(target: str, factors: str, sums: str) -> str:
    """It sums from zero, in f32. B is two unswizzled squares of 8 by 16 bytes, 128 bytes apart."""
    a, c = registers("a", 4), registers("c", 4)
    body = f""".shared .align 128 .b8 tile[256];
{load_fragments(sums)}
mov.b32 %c0, 0;
setp.lt.u32 %p, %thread, 32;
mov.u32 %r2, tile;
mad.lo.u32 %r3, %thread, 4, %r2;
@%p st.shared.b32 [%r3], %b0;
@%p st.shared.b32 [%r3+128], %b1;
fence.proxy.async.shared::cta;
bar.sync 0;
bfe.u32 %r2, %r2, 4, 14;
cvt.u64.u32 %d0, %r2;
or.b64 %d0, %d0, {8 << 16 | 16 << 32};
wgmma.fence.sync.aligned;
wgmma.mma_async.sync.aligned.m64n8k32.{sums}.{factors}.{factors} {c}, {a}, %d0, 1, 1, 1;
wgmma.commit_group.sync.aligned;
wgmma.wait_group.sync.aligned 0;
@%p st.global.v2.b32 [%inSums], {registers("c", 2)};"""
    return kernel(target + "a", sums, 128, body)
