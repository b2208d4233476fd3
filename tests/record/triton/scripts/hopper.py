"""Tensor maps from the host and from the kernel, in clusters of two blocks."""

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def product(a, b, out, rows):
    made = tl.make_tensor_descriptor(out, [rows, 64], [64, 1], [128, 64])
    row = tl.program_id(0) * 128
    made.store([row, 0], tl.dot(a.load([row, 0]), b.load([0, 0])))


triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
a = torch.randint(-4, 5, (200, 32), device="cuda").half()
b = torch.randint(-4, 5, (32, 64), device="cuda").half()
out = torch.zeros(200, 64, device="cuda")
descriptors = (
    TensorDescriptor.from_tensor(a, [128, 32]),
    TensorDescriptor.from_tensor(b, [32, 64]),
)
product[(2,)](*descriptors, out, 200, num_ctas=2)
assert torch.equal(out, a.float() @ b.float())
print("passed")
