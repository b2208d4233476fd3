// A replay runs a stream's operations one after the other, so every timepoint has been reached.
// Until the host has allocated its resources they are values, and a write goes to a copy.

#include "replay/compile/iree/syntax/DispatchCalls.h"
#include "replay/compile/iree/syntax/StandIns.h"

#include <algorithm>

namespace irscope::iree {
namespace {

constexpr const char *reached = "%results arith.constant false";
constexpr const char *zero = "%zero = arith.constant 0 : index\n";
/// Where slices of one allocation start, as in IREE's layout.
constexpr int sliceAlignmentBytes = 256;

std::string allocate(std::string_view size) {
  return fmt::format("%new = memref.alloc({}) : {}\n", size, bytesType);
}

std::string giveNew() {
  return forward("%new", bytesType);
}

std::string giveNewAndTimepoint() {
  return "%now = arith.constant false\n" + forward("%new, %now", fmt::format("{}, i1", bytesType));
}

/// Gives `%{name}` the memref of the tensor type `%{type}` at `offset` in `resource`.
std::string viewAs(std::string_view name, std::string_view resource, std::string_view type,
                   std::string_view offset = "%zero") {
  return fmt::format("%{0} = memref.view {1}[{3}][%{2}.sizes] : {4} to %{2}.memref\n", name,
                     resource, type, offset, bytesType);
}

std::string readTensor(std::string_view name, std::string_view resource, std::string_view type) {
  return viewAs(fmt::format("{}View", name), resource, type) +
         fmt::format("%{0} = bufferization.to_tensor %{0}View restrict : %{1}.memref to %{1}\n",
                     name, type);
}

/// Stores `%tensor`, of type `%to`, in `%new`.
std::string writeTensor(std::string_view offset = "%zero") {
  return viewAs("target", "%new", "to", offset) +
         "bufferization.materialize_in_destination %tensor in writable %target : "
         "(%to.tensor, %to.memref) -> ()\n";
}

/// Gives `%tensor`, of type `%to`, in a new resource of the type `%resource`.
std::string giveTensor() {
  return allocate("%resource.sizes") + writeTensor() + giveNew();
}

/// Fills `length` bytes of `resource` with `%value`, of type `%type`.
std::string fill(std::string_view resource, std::string_view offset, std::string_view length) {
  return fmt::format("%step = %type.bytes\n"
                     "%elements = arith.divui {2}, %step : index\n"
                     "%filled = memref.view {0}[{1}][%elements] : {3} to memref<?x%type>\n"
                     "linalg.fill ins(%value : %type) outs(%filled : memref<?x%type>)\n",
                     resource, offset, length, bytesType);
}

/// Copies `%length` bytes from `%source`.
std::string copy(std::string_view from, std::string_view target, std::string_view to) {
  return viewResource("%read", "%source", from, "%length") +
         viewResource("%written", target, to, "%length") +
         fmt::format("memref.copy %read, %written : {0} to {0}\n", bytesType);
}

constexpr const char *measureRange = "%length = arith.subi %end, %start : index\n";

/// `stream.async.execute`, `stream.cmd.execute` and their like.
Result<std::string> execute(Match &match, bool hasTimepoint) {
  std::string bound;
  for (const Tokens capture : splitAtCommas(match["captures"])) {
    const Match part = TRY(match.part("%value as %argument", capture));
    bound += bindArguments(part["argument"], valuesIn(part["value"]));
  }
  const size_t count = splitAtCommas(withoutParentheses(match["outputs"])).size();
  std::vector<std::string> values;
  values.reserve(count + 1);
  for (size_t i = 0; i < count; ++i)
    values.push_back(fmt::format("%output{}", i));
  std::vector types(count, std::string(bytesType));
  match.bind("bound", bound);
  std::string code =
      inScope(commaSeparated(types), "%bound", count == 0 ? "" : commaSeparated(values) + " =");
  if (hasTimepoint) {
    code += "%now = arith.constant false\n";
    values.emplace_back("%now");
    types.emplace_back("i1");
  }
  return match.expand(code + forward(commaSeparated(values), commaSeparated(types)));
}

Result<std::string> executeAndSignal(Match &match) {
  return execute(match, true);
}

/// Gives the total size, and then each slice's offset. No two slices overlap.
Result<std::string> pack(Match &match) {
  std::string code = zero;
  std::vector<std::string> offsets{"%zero"};
  for (const Tokens slice : splitAtCommas(match["slices"])) {
    const size_t number = offsets.size();
    match.bind(fmt::format("size{}", number),
               spell(TRY(match.part("[%lifetime] = %size", slice))["size"]));
    code += fmt::format("%end{0} = affine.apply affine_map<()[start, size] -> (start + (size "
                        "ceildiv {2}) * {2})>()[{1}, %size{0}]\n",
                        number, offsets.back(), sliceAlignmentBytes);
    offsets.push_back(fmt::format("%end{}", number));
  }
  std::ranges::rotate(offsets, offsets.end() - 1);
  return match.expand(code + forward(commaSeparated(offsets), repeated("index", offsets.size())));
}

/// A new resource of `%size` bytes that holds the constants one after the other.
Result<std::string> holdConstants(Match &match, Tokens constants) {
  std::string text = TRY(match.expand(zero + allocate("%size")));
  std::string offset = TRY(match.expand("%zero"));
  for (const Tokens constant : splitAtCommas(constants)) {
    Match part = TRY(match.part("%data : %to", constant));
    part.bind("new", TRY(match.expand("%new")));
    part.bind("offset", offset);
    text +=
        TRY(part.expand("%tensor = arith.constant %data : %to.tensor\n" + writeTensor("%offset") +
                        "%size = %to.bytes\n%end = arith.addi %offset, %size : index\n"));
    offset = TRY(part.expand("%end"));
  }
  return text;
}

/// A resource type and, after `=`, its contents.
Result<std::string> holdConstant(Match &match) {
  match.bind("size", commaSeparated(dynamicSizesOf(match["resource"])));
  return holdConstants(match, match["constant"]);
}

Result<std::string> asyncConstant(Match &match) {
  return TRY(holdConstant(match)) + TRY(match.expand(giveNew()));
}

Result<std::string> resourceConstants(Match &match) {
  std::string text;
  std::vector<std::string> values;
  for (const Tokens constant : splitAtCommas(match["constants"])) {
    Match part = TRY(match.part("%resource = %constant", constant));
    text += TRY(holdConstant(part));
    values.push_back(TRY(part.expand("%new")));
  }
  match.bind("values", commaSeparated(values));
  return text +
         TRY(match.expand("%now = arith.constant false\n" +
                          forward("%values, %now", repeated(bytesType, values.size()) + ", i1")));
}

Result<std::string> compositeBuffer(Match &match) {
  const Tokens length = match["length"];
  match.bind("length", length.empty() ? "" : std::string(length[0].text));
  const std::string size = TRY(match.expand("%size = arith.constant %length : index\n"));
  return size + TRY(holdConstants(match, match["constants"])) + TRY(match.expand(giveNew()));
}

Rules onTensors() {
  const std::string start = zero;
  return {
      {"stream.tensor.sizeof", "%type : index", "%results %type.bytes"},
      {"stream.tensor.import", "%view : %from -> %to in %resource",
       start + fmt::format("%tensor = \"{}\"(%view) : (%from) -> %to\n", importOp) + giveTensor()},
      {"stream.tensor.export", "%source : %from in %resource -> %to",
       start + readTensor("tensor", "%source", "from") +
           fmt::format("%results \"{}\"(%tensor) : (%from) -> %to", exportOp)},
      {"stream.tensor.empty", ": %to in %resource", allocate("%resource.sizes") + giveNew()},
      {"stream.tensor.constant", ": %to in %resource = %constant",
       start + "%tensor = arith.constant %constant\n%size = %to.bytes\n" + allocate("%size") +
           writeTensor() + giveNew()},
      {"stream.tensor.splat", "%value : %type -> %to in %resource",
       start + allocate("%resource.sizes") + fill("%new", "%zero", "%resource.sizes") + giveNew()},
      {"stream.tensor.clone stream.async.clone stream.async.transfer stream.async.cast "
       "stream.async.barrier",
       "%source : %types", forward("%source", bytesType)},
      {"stream.tensor.load", "%source[%indexes] : %from in %rest",
       start + viewAs("view", "%source", "from") +
           "%results memref.load %view[%indexes] : %from.memref"},
      {"stream.tensor.load", "%source : %from in %rest",
       start + viewAs("view", "%source", "from") + "%results memref.load %view[] : %from.memref"},
      {"stream.tensor.slice", "%source[%starts for %lengths] : %from in %old -> %to in %resource",
       start + readTensor("whole", "%source", "from") +
           "%tensor = tensor.extract_slice %whole[%starts][%to.extents][%to.ones] : %from to "
           "%to\n" +
           giveTensor()},
      {"stream.tensor.update",
       "%source, %old[%starts] : %from in %other -> %to in %tied as %resource",
       start + readTensor("part", "%source", "from") + readTensor("whole", "%old", "to") +
           "%tensor = tensor.insert_slice %part into %whole[%starts][%from.extents][%from.ones] : "
           "%from into %to\n" +
           giveTensor()},
      {"stream.tensor.dispatch stream.async.dispatch", callPattern, {}, rewriteCall},
  };
}

Rules onBytes() {
  const std::string start = zero;
  const std::string copyOfOld = copyResource("%new", "%old");
  return {
      {"stream.async.alloca stream.resource.alloc", ": %resource",
       allocate("%resource.sizes") + giveNew()},
      {"stream.resource.alloca", "%colon !stream.resource %resource",
       allocate("%resource.sizes") + giveNewAndTimepoint()},
      {"stream.async.constant", ": %resource = %constant", {}, asyncConstant},
      {"stream.resource.constants", ": %constants", {}, resourceConstants},
      {"util.buffer.constant",
       "%head = #util.composite<%length, [%constants]>",
       {},
       compositeBuffer},
      {"stream.async.splat", "%value : %type -> %resource",
       start + allocate("%resource.sizes") + fill("%new", "%zero", "%resource.sizes") + giveNew()},
      {"stream.async.slice", "%source[%start to %end] : %types",
       start + measureRange + allocate("%length") + copy("%start", "%new", "%zero") + giveNew()},
      {"stream.async.fill", "%value, %old[%start to %end for %length] : %type -> %rest",
       copyOfOld + fill("%new", "%start", "%length") + giveNew()},
      {"stream.async.update", "%source, %old[%start to %end] : %types",
       start + measureRange + copyOfOld + copy("%zero", "%new", "%start") + giveNew()},
      {"stream.async.copy", "%source[%from to %last], %old[%start to %end], %length : %types",
       copyOfOld + copy("%from", "%new", "%start") + giveNew()},
      {"stream.async.load stream.resource.load", "%source[%offset] : %resource -> %type",
       viewAs("view", "%source", "type", "%offset") +
           "%results memref.load %view[] : %type.memref"},
      {"stream.resource.size", "%source : %type",
       start + "%results memref.dim %source, %zero : %type"},
      {"stream.resource.subview", "%source[%offset] : %from -> %to",
       viewResource("%new", "%source", "%offset", "%to.sizes") + giveNew()},
      {"stream.resource.pack", "slices({%slices}) : index", {}, pack},
      {"stream.resource.try_map", "%source[%offset] : %from -> i1, %to",
       viewResource("%new", "%source", "%offset", "%to.sizes") + "%mapped = arith.constant true\n" +
           forward("%mapped, %new", "i1, %to")},
      {"stream.file.constant", "%source[%offset for %length] : %types",
       viewResource("%new", "%source", "%offset", "%length") + giveNew()},
      {"stream.file.read", "%source[%position], %target[%start], %length : %types",
       "%from = arith.index_cast %position : i64 to index\n" + copy("%from", "%target", "%start") +
           reached},
  };
}

Rules onCommands() {
  return {
      {"stream.async.execute", "with(%captures) -> %outputs", {}, executeAndSignal},
      {"stream.async.execute stream.cmd.execute", "with(%captures)", {}, executeAndSignal},
      {"stream.async.concurrent",
       "with(%captures) -> %outputs",
       {},
       [](Match &match) { return execute(match, false); }},
      {"stream.cmd.concurrent stream.cmd.serial", "", inScope("", "")},
      {"stream.cmd.dispatch", "%callee(%operands : %types) {%resources}", {}, rewriteCommand},
      {"stream.cmd.dispatch", "%callee {%resources}", {}, rewriteCommand},
      {"stream.cmd.fill", "%value, %target[%start for %length] : %type -> %resource",
       fill("%target", "%start", "%length")},
      {"stream.cmd.copy", "%source[%from], %target[%start], %length : %types",
       copy("%from", "%target", "%start")},
      {"stream.cmd.flush stream.cmd.invalidate stream.cmd.discard stream.timepoint.chain_external",
       "%all", ""},
      {"stream.timepoint.await", "%timepoint => %values : %types", forward("%values", "%types")},
      {"stream.timepoint.barrier", "%new : %type", giveNewAndTimepoint()},
      {"stream.timepoint.immediate stream.timepoint.join stream.timepoint.import "
       "stream.resource.dealloca",
       "%all", reached},
  };
}

} // namespace

const Rules &streamRules() {
  static const Rules rules = concatenate({onTensors(), onBytes(), onCommands()});
  return rules;
}

} // namespace irscope::iree
