#include "tests/replay/run/support/KernelCases.h"

#include "core/support/Files.h"
#include "tests/support/Expect.h"
#include "tests/support/Paths.h"

#include <cmath>

namespace irscope::test {

std::string kernelPtx(std::string_view name) {
  return must(readFile(sourcePath(fmt::format("tests/replay/run/support/kernels/{}.ptx", name))));
}

std::string whatIsWrong(const KernelCase &known, const Outcome &outcome) {
  if (!known.out)
    return outcome.error && outcome.error->kind == ErrorKind::Fault ? "" : "it did not fault";
  if (outcome.error)
    return outcome.error->message;
  std::string wrong = outcome.printed == known.printed ? "" : "it printed " + outcome.printed;

  const Array &out = outcome.arguments.at(1).value();
  const Array &wanted = *known.out;
  for (size_t at = 0; at < wanted.elementCount(); ++at) {
    if (out.bitsAt(at) == wanted.bitsAt(at) ||
        (isFloat(out.type) &&
         std::abs(out.at(at) - wanted.at(at)) <= known.tolerance * (1 + std::abs(wanted.at(at)))))
      continue;
    const auto next = known.statements.upper_bound(at);
    if (next == known.statements.begin())
      return fmt::format("out[{}] is {}, not {}", at, out.at(at), wanted.at(at));
    const auto &[first, statement] = *std::prev(next);
    wrong += fmt::format("`{}` gives {:#x}, not {:#x}, at {}\n", statement, out.bitsAt(at),
                         wanted.bitsAt(at), at - first);
    at = (next == known.statements.end() ? wanted.elementCount() : next->first) - 1;
  }
  return wrong;
}

std::vector<KernelCase> kernelCases() {
  std::vector<KernelCase> all;
  for (const auto family :
       {deviceCases, arithmeticCases, cooperationCases, matrixCases, memoryCases, narrowFloatCases,
        laterArithmeticCases, sparseCases, laterBlackwellCases})
    for (KernelCase &known : family())
      all.push_back(std::move(known));
  all.push_back(videoCase());
  return all;
}

} // namespace irscope::test
