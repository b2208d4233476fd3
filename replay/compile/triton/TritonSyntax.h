#pragma once

#include "replay/compile/syntax/ProducerSyntax.h"

namespace irscope::triton {

/// Knows the few operations of Triton's own that outlast its conversion to the LLVM dialect.
class TritonSyntax final : public syntax::ProducerSyntax {
public:
  std::vector<const syntax::Rules *> ruleSetsFor(const Operation &op) const override;
};

} // namespace irscope::triton
