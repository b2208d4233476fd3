#include "core/producers/Producer.h"

namespace irscope {
namespace {

bool isNoHeader(std::string_view /*lead*/, std::string_view rest) {
  // -print-changed has lines for pass managers, and -print-on-crash one where it has no IR.
  return rest.starts_with("*** IR Pass PassManager<") || rest.ends_with(" ignored ***") ||
         rest.ends_with(" filtered out ***") || rest.ends_with("Adaptor invalidated ***") ||
         (rest.starts_with("IR Before Last Pass ") &&
          rest.find(" Started ***") == std::string_view::npos);
}

} // namespace

Producer llvmProducer() {
  return {
      .name = "LLVM",
      .recipes = {{"Clang", "clang -O2 -c in.cu -mllvm -print-after-all 2> passes.log"},
                  {"opt and llc", "opt -O2 in.ll -print-after-all -disable-output 2> passes.log"}},
      .isNoHeader = isNoHeader,
      .wrappers = {{"CoroCleanupPass", WrapperKind::EditsFirst}}};
}

} // namespace irscope
