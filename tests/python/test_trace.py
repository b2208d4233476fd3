"""The Python package on logs and commands. It needs only NumPy and mlir-opt."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import irscope
import numpy

SAMPLES = Path(__file__).resolve().parents[2] / "sample_dumps"
TILING = "--scf-parallel-loop-tiling=parallel-loop-tile-sizes=4 no-min-max-bounds=true"
SCALE = """
func.func @scale(%x: tensor<?x3xf32>, %by: f32, %negate: i1) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %minus = arith.negf %by : f32
  %factor = arith.select %negate, %minus, %by : f32
  %all = tensor.splat %factor[%rows] : tensor<?x3xf32>
  %y = arith.mulf %x, %all : tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}
"""


class TraceTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ.update(XDG_CACHE_HOME=str(self.folder / "cache"), CUDA_VISIBLE_DEVICES="")
        self.tiling = irscope.open(SAMPLES / "tiling-bug.log")

    def opened(self, text, name="program.mlir"):
        (self.folder / name).write_text(text)
        return irscope.open(self.folder / name)

    def test_lists_and_filters_stages(self):
        headers = (SAMPLES / "tiling-bug.log").read_text().count("IR Dump After")
        self.assertEqual([each.index for each in self.tiling.stages()], [*range(1, headers + 1)])
        [stage] = self.tiling.stages(pass_="scf-parallel-loop-tiling")
        self.assertEqual((stage.index, stage.verdict, stage.symbol), (2, "changed", "entry"))
        self.assertEqual([each.index for each in self.tiling.stages(from_=2, to=3)], [2, 3])

    def test_diffs_a_stage_and_a_range(self):
        diff = self.tiling.diff(self.tiling.stages()[1])
        self.assertIn("-  scf.parallel", str(diff))
        self.assertEqual(diff.added, str(diff).count("\n+ "))
        self.assertEqual(self.tiling.diff(2, 2).added, 0)

    def test_replays_arrays_in_any_order_and_scalars(self):
        x = numpy.arange(12, dtype=numpy.float32).reshape(3, 4).T
        trace = self.opened(SCALE)
        by_position = trace.replay(1, [x, numpy.float32(2.5), True])
        numpy.testing.assert_array_equal(by_position.outputs["result0"], x * -2.5)
        by_number = trace.replay(1, {0: x, 1: -1e-3, 2: False})
        numpy.testing.assert_array_equal(by_number.outputs["result0"], x * numpy.float32(-1e-3))
        self.assertEqual((by_number.status, by_number.device), ("ok", "cpu"))

    def test_leaves_the_given_array_alone(self):
        zeros = numpy.zeros(10, numpy.float32)
        self.assertEqual(self.tiling.replay(1, [zeros]).outputs["arg0"].tolist(), [1, 0] * 5)
        self.assertFalse(zeros.any())

    def test_a_fault_is_a_status(self):
        trace = self.opened(
            "func.func @f(%m: memref<4xf32>, %i: index) -> f32 {\n"
            "  %v = memref.load %m[%i] : memref<4xf32>\n  return %v : f32\n}\n"
        )
        replay = trace.replay(1, [None, 4])
        self.assertEqual((replay.status, replay.outputs, replay.fault.line), ("fault", {}, 2))

    def test_bad_input_raises_with_the_cause(self):
        with self.assertRaisesRegex(irscope.Error, "missing.log") as raised:
            irscope.open(self.folder / "missing.log")
        self.assertEqual(raised.exception.status, 2)
        with self.assertRaisesRegex(irscope.Error, "10xf32"):
            self.tiling.replay(1, [numpy.zeros(3, numpy.float32)])
        with self.assertRaisesRegex(irscope.Error, "--no-such"):
            self.tiling.bisect(no_such=1)
        with self.assertRaisesRegex(TypeError, "as a list"):
            self.tiling.replay(1, numpy.zeros(10, numpy.float32))
        with self.assertRaisesRegex(irscope.Error, "no-such-compiler"):
            irscope.record(["no-such-compiler"])

    def test_damage_is_a_warning(self):
        with self.assertWarns(irscope.IrscopeWarning):
            self.opened((SAMPLES / "tiling-bug.log").read_text()[:900], "cut.log")

    def test_records_and_bisects_a_command(self):
        program = SAMPLES / "programs/tiling-bug.mlir"
        trace = irscope.record(["mlir-opt-22", program, TILING, "-o", os.devnull])
        answer = trace.bisect()
        self.assertEqual(answer.outcome, "culprit")
        self.assertEqual(answer.culprit.name, "scf-parallel-loop-tiling")
        shown = trace.show(answer.culprit).splitlines()
        self.assertEqual(shown[answer.operation.line - 1].strip(), answer.operation.text)
        self.assertTrue(str(answer).startswith("Culprit: Stage 1, scf-parallel-loop-tiling"))
        answer.save_report(self.folder / "bug.html")
        self.assertIn(answer._repr_html_(), (self.folder / "bug.html").read_text())

    def test_expected_values_clear_the_first_pass(self):
        zeros, right = numpy.zeros(10, numpy.float32), numpy.array([1, 0] * 5, numpy.float32)
        self.assertEqual(self.tiling.bisect([zeros], to=1).outcome, "inconclusive")
        self.assertEqual(self.tiling.bisect([zeros], {"arg0": right}, to=1).outcome, "agree")

    def test_the_command_in_an_answer_finds_its_arrays(self):
        text = str(self.tiling.bisect([numpy.zeros(10, numpy.float32)]))
        words = shlex.split(text.partition("To see it")[2].splitlines()[1])
        printed = subprocess.check_output([sys.executable, "-m", *words], text=True)
        self.assertIn("[1, 0, 1, 0, 1, 0, 0, 0, 1, 0]", printed)

    def test_text_of_a_log_stays_text_in_a_notebook(self):
        log = (SAMPLES / "tiling-bug.log").read_text().replace("@entry", '@"<img src=x>"')
        trace = self.opened(log.replace("(cse)", "(<img>)"), "--<img>.log")
        for answer in [trace, trace.stages(), trace.diff(2), trace.replay(2), trace.bisect()]:
            self.assertNotIn("<img", answer._repr_html_())
        self.assertIn("&lt;img", trace.stages()._repr_html_())

    def test_the_launcher_ends_quietly_on_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        command = [sys.executable, "-m", "irscope", "passes", SAMPLES / "matmul.log"]
        ended = subprocess.run(command, stdout=writer, check=False)
        os.close(writer)
        self.assertEqual(ended.returncode, -signal.SIGPIPE)


if __name__ == "__main__":
    unittest.main()
