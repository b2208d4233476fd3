#pragma once

#include "replay/run/emulator/machine/Program.h"
#include "replay/run/emulator/monitor/BasicBlocks.h"

#include <deque>

namespace irscope::emulator {

/// Which basic blocks of some PTX modules a run reaches.
class Coverage {
public:
  /// `text` must outlive this.
  void watch(std::string_view text);

  /// Makes `program` report here, if its module is watched. It was decoded from `syntax`, and that
  /// parsed from `text`, which may go on after the watched text.
  void attach(Program &program, const ptx::Module &syntax, std::string_view text);

  /// Module by module. It parses those that the run never loaded.
  std::vector<BlockCoverage> blocks();

private:
  struct Module {
    std::string_view text;
    std::optional<std::vector<BasicBlock>> blocks;
    std::deque<std::atomic<bool>> reached;

    void split(const ptx::Module &syntax, std::string_view parsed);
  };

  std::deque<Module> modules_;
};

} // namespace irscope::emulator
