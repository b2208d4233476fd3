"""`with irscope.record()`, in a process that has imported Triton and PyTorch before it."""

import gc
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import irscope
import torch
import triton
import triton.language as tl

os.environ["CUDA_VISIBLE_DEVICES"] = ""
SCRIPTS = Path(__file__).resolve().parents[1] / "record/triton/scripts"


@triton.jit
def double(source, target, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, 2 * tl.load(source + at, at < count), at < count)


def doubled(x):
    y = torch.empty_like(x)
    double[(triton.cdiv(len(x), 32),)](x, y, len(x), 32)
    return y


def kernels_of(trace):
    return [each["kernel"] for each in trace.command("launches")["launches"]]


class BlockTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["XDG_CACHE_HOME"] = str(self.folder / "cache")

    def test_each_block_records_a_kernel_again(self):
        for count in (50, 70):
            with irscope.record() as recording:
                x = torch.arange(count, device="cuda").float()
                torch.testing.assert_close(doubled(x), 2 * x)
            self.assertEqual(kernels_of(recording.trace), ["double"])
            replay = recording.trace.replay(recording.trace.stages()[-1])
            self.assertEqual(replay.outputs["arg1"].tolist(), [*range(0, 2 * count, 2)])

    def test_replays_tensors_of_bf16_by_name(self):
        x = torch.linspace(-3, 3, 40).bfloat16()
        with irscope.record(output=self.folder / "run.irdb") as recording:
            doubled(torch.zeros_like(x))
        replay = recording.trace.replay(1, {"source": x})
        self.assertEqual(replay.outputs["arg1"].tolist(), (2 * x).tolist())

    def test_leaves_the_process_as_it_was(self):
        def state():
            hooks = [triton.compile, torch.Generator, type(torch.cuda), torch.cuda.is_available()]
            return [*hooks, dict(os.environ), list(sys.path), list(sys.meta_path)]

        before = state()
        with irscope.record():
            self.assertTrue(torch.cuda.is_available())
            doubled(torch.ones(5, device="cuda"))
        self.assertEqual(state(), before)
        with self.assertRaisesRegex(RuntimeError, "active drivers"):
            doubled(torch.ones(5))

    def test_its_kernels_are_deleted_quietly(self):
        with mock.patch("sys.unraisablehook") as hook:
            with irscope.record():
                doubled(torch.ones(5))
            gc.collect()
        hook.assert_not_called()

    def test_an_exception_keeps_the_trace(self):
        with self.assertRaisesRegex(RuntimeError, "out of bounds"), irscope.record() as recording:
            double[(1,)](torch.ones(8), torch.ones(8), 9, 32)
        self.assertEqual(recording.trace.replay(1).status, "fault")

    def test_records_torch_compile_again(self):
        compiled = torch.compile(lambda x: torch.relu(x) + 1)
        for _ in range(2):
            with irscope.record() as recording:
                x = torch.randn(50, device="cuda")
                torch.testing.assert_close(compiled(x), torch.relu(x) + 1)
            self.assertEqual(len(kernels_of(recording.trace)), 1)

    def test_records_a_python_that_the_block_starts(self):
        with irscope.record() as recording:
            subprocess.run([sys.executable, SCRIPTS / "narrow_sum.py"], check=True)
        self.assertEqual(kernels_of(recording.trace), ["normalize"])

    def test_says_what_is_wrong(self):
        with self.assertRaisesRegex(irscope.Error, "--arch"), irscope.record(arch="h100"):
            self.fail("the block ran")
        with self.assertWarnsRegex(irscope.IrscopeWarning, "no Triton"), irscope.record() as outer:
            self.assertRaisesRegex(irscope.Error, "block ends", lambda: outer.trace)
            with self.assertRaisesRegex(irscope.Error, "already"), irscope.record():
                self.fail("the block ran")


if __name__ == "__main__":
    unittest.main()
