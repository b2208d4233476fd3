#pragma once

#include "core/support/Caveat.h"
#include "replay/run/emulator/machine/Program.h"

#include <unordered_map>

namespace irscope::emulator {

/// Watches the instructions whose result on a GPU is only bounded, such as `ex2.approx`. It notes
/// which of them run, and under a jitter seed moves their results as far as the PTX ISA allows.
class Approximations {
public:
  /// How far a result may be off, given it and the first operand.
  using Bound = double (*)(double result, double operand);

  /// No kernel may be running. The program must run under the monitor that holds this.
  void attach(Program &program);
  /// One that names those which ran, if any did.
  Caveats caveats() const;

private:
  struct Site {
    std::string mnemonic;
    Handler handler = nullptr;
    /// Null where the PTX ISA states none.
    Bound bound = nullptr;
    std::atomic<bool> ran = false;
  };

  static void execute(Warp &warp, const Instruction &instruction, LaneMask mask);

  /// By the text of the statement.
  std::unordered_map<const char *, Site> sites_;
};

} // namespace irscope::emulator
