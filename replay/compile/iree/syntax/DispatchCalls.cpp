#include "replay/compile/iree/syntax/DispatchCalls.h"

#include "replay/compile/iree/syntax/StandIns.h"

#include <algorithm>

namespace irscope::iree {
namespace {

struct Values {
  std::vector<std::string> names;
  std::vector<std::string> types;

  void add(std::string name, std::string type) {
    names.push_back(std::move(name));
    types.push_back(std::move(type));
  }
};

/// The resource of `tensor<4xf32> in !stream.resource<*>{%size}`; any other type as it is.
Tokens storageOf(Tokens type) {
  const size_t in = findOutsideBrackets(type, "in");
  return in == type.size() ? type : type.subspan(in + 1);
}

bool isTensor(Tokens type) {
  return !type.empty() && type[0].is("tensor");
}

/// The value that `tokens` start with, if they do.
std::string leadingValue(Tokens tokens) {
  return !tokens.empty() && tokens[0].kind == TokenKind::Value ? valuesIn(tokens)[0] : "";
}

std::string dispatchOf(const Match &match, Values arguments) {
  const std::vector<std::string> workload = valuesIn(match["callee"]);
  for (const std::string &size : workload)
    arguments.add(size, "index");
  return fmt::format("\"{}\"({}) {{callee = {}, workload = {}}} : ({}) -> ()\n", dispatchOp,
                     commaSeparated(arguments.names), symbolIn(match["callee"]), workload.size(),
                     commaSeparated(arguments.types));
}

class Call {
public:
  explicit Call(Match &match) : match_(match) {}

  Result<void> prepare() {
    const std::vector<Tokens> operands = splitAtCommas(match_["operands"]);
    const std::vector<Tokens> types = splitAtCommas(match_["types"]);
    if (operands.size() != types.size())
      return fail(ErrorKind::Unsupported, "its operands and types differ in number");
    std::vector<std::string> tied;
    for (const Tokens output : splitAtCommas(withoutParentheses(match_["outputs"])))
      tied.push_back(leadingValue(outputs_.emplace_back(storageOf(output))));
    buffers_.resize(outputs_.size());

    for (size_t i = 0; i < operands.size(); ++i) {
      const size_t result = std::ranges::find(tied, leadingValue(operands[i])) - tied.begin();
      const bool isTied = result < tied.size() && buffers_[result].empty();
      const std::string buffer = TRY(pass(operands[i], storageOf(types[i]), isTied));
      if (isTied) {
        buffers_[result] = buffer;
        outputs_[result] = storageOf(types[i]);
      }
    }
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (buffers_[i].empty())
        buffers_[i] = TRY(allocate(outputs_[i]));
    }
    return {};
  }

  const Values &arguments() const { return arguments_; }

  /// `call` between the code that prepares its arguments and the code that names its results.
  Result<std::string> around(const std::string &call) {
    std::string text = before_ + call;
    Values results;
    for (size_t i = 0; i < outputs_.size(); ++i) {
      Match output = TRY(match_.part("%type", outputs_[i]));
      output.bind("buffer", buffers_[i]);
      if (isTensor(outputs_[i]))
        text += TRY(output.expand("%tensor = bufferization.to_tensor %buffer restrict writable : "
                                  "%type.memref to %type\n"));
      results.add(TRY(output.expand(isTensor(outputs_[i]) ? "%tensor" : "%buffer")),
                  spellUpstream(outputs_[i]));
    }
    match_.bind("given", commaSeparated(results.names));
    match_.bind("kinds", commaSeparated(results.types));
    return text + TRY(match_.expand(forward("%given", "%kinds")));
  }

private:
  static constexpr std::string_view allocation =
      "%buffer = memref.alloc(%type.sizes) : %type.memref\n";

  Result<std::string> allocate(Tokens type) {
    Match output = TRY(match_.part("%type", type));
    before_ += TRY(output.expand(allocation));
    arguments_.add(TRY(output.expand("%buffer")), TRY(output.expand("%type.memref")));
    return arguments_.names.back();
  }

  /// Gives the whole buffer, of which the dispatch may get a range.
  Result<std::string> pass(Tokens operand, Tokens type, bool isTied) {
    Match part = TRY(match_.part("%type", type));
    part.bind("value", leadingValue(operand));
    if (isTensor(type)) {
      before_ += TRY(part.expand(
          isTied ? std::string(allocation) + "bufferization.materialize_in_destination %value in "
                                             "writable %buffer : (%type, %type.memref) -> ()\n"
                 : "%buffer = bufferization.to_buffer %value read_only : %type to %type.memref\n"));
    } else if (isTied) {
      before_ += TRY(part.expand(copyResource("%buffer", "%value")));
    } else {
      part.bind("buffer", leadingValue(operand));
    }
    std::string buffer = TRY(part.expand("%buffer"));
    arguments_.add(buffer, TRY(part.expand(isTensor(type) ? "%type.memref" : "%type")));
    if (Result<Match> range = match_.part("%value[%offset to %end for %length]", operand)) {
      range->bind("buffer", buffer);
      before_ += TRY(range->expand(viewResource("%view", "%buffer", "%offset", "%length")));
      arguments_.names.back() = TRY(range->expand("%view"));
    }
    return buffer;
  }

  Match &match_;
  std::string before_;
  Values arguments_;
  /// The type and the buffer of each result.
  std::vector<Tokens> outputs_;
  std::vector<std::string> buffers_;
};

} // namespace

Result<std::string> rewriteCall(Match &match) {
  Call call(match);
  TRY(call.prepare());
  return call.around(dispatchOf(match, call.arguments()));
}

Result<std::string> rewriteInlineCall(Match &match) {
  Call call(match);
  TRY(call.prepare());
  match.bind("bound", bindArguments(match["arguments"], call.arguments().names));
  return call.around(TRY(match.expand(inScope("", "%bound", ""))));
}

Result<std::string> rewriteCommand(Match &match) {
  std::string text;
  Values arguments;
  for (const Tokens resource : splitAtCommas(match["resources"])) {
    // The first word says whether it is read or written.
    Match range = TRY(match.part("%resource[%offset for %length] : %type",
                                 resource.subspan(resource.empty() ? 0 : 1)));
    text += TRY(range.expand(viewResource("%view", "%resource", "%offset", "%length")));
    arguments.add(TRY(range.expand("%view")), std::string(bytesType));
  }
  for (std::string &operand : valuesIn(match["operands"]))
    arguments.names.push_back(std::move(operand));
  for (const Tokens type : splitAtCommas(match["types"]))
    arguments.types.push_back(spellUpstream(type));
  return text + dispatchOf(match, arguments);
}

std::string copyResource(std::string_view name, std::string_view source) {
  return fmt::format("%first = arith.constant 0 : index\n"
                     "%count = memref.dim {1}, %first : {2}\n"
                     "{0} = memref.alloc(%count) : {2}\n"
                     "memref.copy {1}, {0} : {2} to {2}\n",
                     name, source, bytesType);
}

std::string viewResource(std::string_view name, std::string_view source, std::string_view offset,
                         std::string_view length) {
  return fmt::format("{0} = memref.view {1}[{2}][{3}] : {4} to {4}\n", name, source, offset, length,
                     bytesType);
}

} // namespace irscope::iree
