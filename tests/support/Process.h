#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace irscope::test {

struct Finished {
  /// The exit status, or 128 plus the number of the signal that ended it.
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a program, found on PATH, to its end. Start with `env NAME=VALUE` to set a variable.
Finished runProgram(const std::vector<std::string> &command, std::string_view input = {});

/// Runs the built `irscope` with these arguments.
Finished runIrscope(std::vector<std::string> arguments, std::string_view input = {});

} // namespace irscope::test
