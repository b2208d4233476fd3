"""A real miscompile in Triton 3.9.0: the sum of each tile's row maxima comes out wrong."""

import torch
import triton
import triton.language as tl


@triton.jit
def add_peaks(tiles, totals, count, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    rows = tl.arange(0, ROWS)
    within = rows[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]
    total = tl.zeros((ROWS,), tl.float32)
    for tile in range(count):
        total += tl.max(tl.load(tiles + tile * ROWS * WIDTH + within), axis=1)
    tl.store(totals + rows, total)


torch.manual_seed(0)
tiles = torch.randint(0, 1000, (4, 16, 256), device="cuda").float()
totals = torch.empty(16, device="cuda")
add_peaks[(1,)](tiles, totals, 4, 16, 256)
print("Triton:", totals[0].item(), "PyTorch:", tiles.amax(2).sum(0)[0].item())
