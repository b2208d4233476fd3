#include "replay/compile/ptx/PtxFrontEnd.h"

#include "replay/bundle/PtxLines.h"
#include "replay/compile/LineStarts.h"
#include "replay/compile/nvptx/BareKernel.h"

namespace irscope {
namespace {

bool recognizes(std::string_view stage) {
  return someLineStartsWith(stage, {".version ", ".version\t"});
}

Result<std::vector<Signature>> findEntries(std::string_view stage) {
  std::vector<Signature> entries;
  for (const KernelFacts &kernel : TRY(studyKernels(stage)))
    entries.push_back(signatureOf(kernel.name, kernel.slots));
  if (entries.empty())
    return fail(ErrorKind::Unsupported, "the PTX has no `.entry` to start from");
  return entries;
}

Result<Bundle> compile(std::string_view stage, const CompileOptions &options) {
  return bundleKernel(withOwnLines(stage), options.signature.entry, options);
}

} // namespace

const FrontEnd ptxFrontEnd{recognizes, findEntries, compile};

} // namespace irscope
