#include "replay/bisect/KeptInputs.h"

#include "replay/bundle/ArrayRecipe.h"
#include "replay/driver/StageCompiler.h"

namespace irscope::bisection {

Result<KeptInputs> KeptInputs::of(CachedExecutor &executor, const Signature &program, int stage,
                                  const Inputs &inputs, uint64_t stepLimit) {
  CompileRequest request = executor.compileRequest(stage, Side::After);
  request.keepsCalls = true;
  const Job job =
      jobOf(withoutCaveats(TRY(StageCompiler(executor.trace(), request).compile(program))), inputs,
            {.stepLimit = stepLimit});
  const Outcome outcome =
      TRY(executor.run(job, 0, executor.request().replay.compile.timeoutSeconds)).outcome;
  if (outcome.error)
    return tl::unexpected(*outcome.error);
  if (outcome.results.size() <= program.results.size())
    return fail(ErrorKind::Unsupported, "it calls no dispatch");
  const std::vector<std::byte> &bytes = outcome.results.back().bytes;
  KeptInputs inputsOfCalls(executor, stage);
  inputsOfCalls.steps_ = outcome.work ? outcome.work->instructions : 0;
  inputsOfCalls.kept_ =
      TRY(decodeKeptCalls({reinterpret_cast<const char *>(bytes.data()), bytes.size()}));
  return inputsOfCalls;
}

Result<CallInputs> KeptInputs::inputsOf(const std::string &dispatch) const {
  const auto call = std::ranges::find(kept_.calls, dispatch, &KeptCall::callee);
  if (call == kept_.calls.end())
    return fail(ErrorKind::Unsupported, "the program does not call it");
  const CompileRequest request = executor_->compileRequest(stage_, Side::After);
  CallLayout layout = TRY(StageCompiler(executor_->trace(), request).layOut(*call));
  const size_t bindingCount = layout.byteOffsets.size();
  if (bindingCount != call->bindings.size() ||
      bindingCount + call->scalars.size() != layout.signature.arguments.size())
    return fail(ErrorKind::Unsupported, "it does not take what the program gives it");

  CallInputs given{std::move(layout.signature), {.floatsAreRandom = false}};
  std::vector<Array> &values = given.inputs.values;
  for (const Parameter &parameter : given.signature.arguments) {
    const size_t number = values.size();
    if (number >= bindingCount) {
      values.push_back({ElementType::I32, {}, std::vector<std::byte>(sizeof(int32_t))});
      values.back().setBits(0, static_cast<uint32_t>(call->scalars[number - bindingCount]));
      continue;
    }
    Array array{parameter.type.value_or(ElementType::I8), parameter.shape};
    if (!parameter.suggestedValue.empty())
      array.shape = TRY(parseRecipe(parameter.suggestedValue)).shape;
    const auto buffer = std::as_bytes(std::span(kept_.buffers[call->bindings[number]]));
    const uint64_t offset = layout.byteOffsets[number];
    const size_t size = byteCount(array.shape, array.type).value_or(SIZE_MAX);
    if (offset > buffer.size() || size > buffer.size() - offset)
      return fail(ErrorKind::Unsupported, "it views more of binding {} than the program binds",
                  number);
    const auto viewed = buffer.subspan(offset, size);
    array.bytes.assign(viewed.begin(), viewed.end());
    values.push_back(std::move(array));
  }
  return given;
}

} // namespace irscope::bisection
