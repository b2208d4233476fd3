#include "replay/bundle/Array.h"
#include "replay/compile/iree/syntax/DispatchCalls.h"
#include "replay/compile/iree/syntax/StandIns.h"

namespace irscope::iree {
namespace {

/// Nothing waits in a replay, so any value serves as a fence or a device.
constexpr const char *anyValue = "%results arith.constant false";

Result<std::string> initializer(Match &match, std::string_view code) {
  return TRY(match.expand(fmt::format("func.func private @{}() attributes {{{}}} {{\n{}\n}}",
                                      match.freshName().substr(1), initializerAttribute, code)));
}

std::string storeInGlobal(std::string_view type) {
  return fmt::format("\"{}\"(%value) {{name = %name}} : ({}) -> ()\n", storeOp, type);
}

Result<std::string> globalWithValue(Match &match) {
  const Tokens value = match["initial"];
  match.bind("name", symbolIn(match["head"]));
  if (value.empty())
    return "";
  if (value[0].text.starts_with("#hal.device.") || value[0].is("#stream.timepoint"))
    return initializer(match, "%value = arith.constant false\n" + storeInGlobal("i1") + "return");
  // A parameter's data is in a file of its own, so a load of it is refused.
  if (value[0].kind == TokenKind::Attribute)
    return "";
  const size_t colon = findOutsideBrackets(value, ":");
  match.bind("type", colon < value.size() ? spellUpstream(value.subspan(colon + 1)) : "i1");
  return initializer(match,
                     "%value = arith.constant %initial\n" + storeInGlobal("%type") + "return");
}

/// An integer starts at zero. Anything else must be stored before it is loaded.
Result<std::string> globalWithoutValue(Match &match) {
  const auto type = parseElementType(spell(match["type"]));
  if (!type || isFloat(*type))
    return "";
  match.bind("name", symbolIn(match["head"]));
  return initializer(match,
                     "%value = arith.constant 0 : %type\n" + storeInGlobal("%type") + "return");
}

/// Goes through a buffer, which takes any change of rank and element type.
constexpr const char *reinterpretTensor = R"(
%size = %from.bytes
%bytes = memref.alloc(%size) : memref<?xi8>
%zero = arith.constant 0 : index
%old = memref.view %bytes[%zero][%from.sizes] : memref<?xi8> to %from.memref
bufferization.materialize_in_destination %value in writable %old : (%from, %from.memref) -> ()
%new = memref.view %bytes[%zero][%to.sizes] : memref<?xi8> to %to.memref
%results bufferization.to_tensor %new restrict writable : %to.memref to %to)";

/// Code that states `count` sizes of `value`.
std::string tie(std::string_view value, std::string_view type, std::string_view sizes,
                size_t count) {
  return count == 0 ? ""
                    : fmt::format("\n\"{}\"({}, {}) {{name = %generic}} : ({}, {}) -> ()\n",
                                  shapeOp, value, sizes, type, repeated("index", count));
}

Result<std::string> importTensor(Match &match) {
  return match.expand(fmt::format("%tensor = \"{}\"(%value) : (%from) -> %to\n", importOp) +
                      tie("%tensor", "%to", "%to.sizes", dynamicSizesOf(match["to"]).size()) +
                      forward("%tensor", "%to"));
}

Result<std::string> assertShape(Match &match) {
  return match.expand(tie("%view", "%type", "%sizes", valuesIn(match["sizes"]).size()));
}

Result<std::string> tieShape(Match &match) {
  return match.expand(tie("%value", "%type", "%type.sizes", dynamicSizesOf(match["type"]).size()) +
                      forward("%value", "%type"));
}

Result<std::string> reshape(Match &match) {
  const bool isDynamic =
      !dynamicSizesOf(match["from"]).empty() || !dynamicSizesOf(match["to"]).empty();
  if (!isDynamic || !parseElementType(Shape::read(spellUpstream(match["to"])).element))
    return match.expand(reinterpretTensor);
  return match.expand(reinterpretTensor + std::string("\n%needed = %to.bytes") +
                      tie("%bytes", bytesType, "%needed", 1));
}

} // namespace

const Rules &flowRules() {
  static const Rules rules{
      {"util.func", "%head", "func.func %head {\n%body\n}"},
      {"util.initializer", "", {}, [](Match &match) { return initializer(match, "%body"); }},
      {"util.call", "%call", "%results func.call %call"},
      {"util.return util.initializer.return", "%values", "func.return %values"},
      {"util.global", "%head = %initial", {}, globalWithValue},
      {"util.global", "%head : %type", {}, globalWithoutValue},
      {"util.global.load", "%name : %type",
       fmt::format("%results \"{}\"() {{name = %name}} : () -> %type", loadOp)},
      {"util.global.store", "%value, %name : %type", storeInGlobal("%type")},
      {"util.align", "%value, %alignment : %type",
       "%multiple = arith.ceildivui %value, %alignment : %type\n"
       "%results arith.muli %multiple, %alignment : %type"},
      {"util.unfoldable_constant flow.tensor.constant", "%value", "%results arith.constant %value"},

      {"hal.tensor.import", "%value : %from -> %to", {}, importTensor},
      {"hal.tensor.export", "%value : %from -> %to",
       fmt::format("%results \"{}\"(%value) : (%from) -> %to", exportOp)},
      {"hal.buffer_view.dim", "<%view : %type>[%number] : index",
       fmt::format("%results \"{}\"(%view) {{number = %number}} : (%type) -> index", dimOp)},
      {"hal.tensor.barrier", "join(%values : %types) %fence", forward("%values", "%types")},
      {"hal.buffer_view.assert", "<%view : %type> %message shape([%sizes]) %rest", {}, assertShape},
      {"hal.buffer_view.assert hal.fence.signal util.status.check_ok", "%all", ""},
      {"hal.element_type hal.encoding_type hal.fence.await", "%all",
       "%results arith.constant 0 : i32"},
      {"hal.devices.get hal.device.resolve hal.fence.create", "%all", anyValue},
      {"util.null", ": !hal.fence", anyValue},

      {"flow.dispatch.region", "%workload -> (%types) %count", inScope("%types", "")},
      {"flow.dispatch.workgroups", inlineCallPattern, {}, rewriteInlineCall},
      {"flow.dispatch", callPattern, {}, rewriteCall},
      {"flow.return stream.yield", "%values", "scf.yield %values"},

      {"flow.tensor.reshape flow.tensor.bitcast iree_tensor_ext.bitcast",
       "%value : %from -> %to",
       {},
       reshape},
      {"flow.tensor.clone", "%value : %type", forward("%value", "%type")},
      {"flow.tensor.tie_shape", "%value : %type", {}, tieShape},
      {"flow.tensor.transfer", "%value : %type to %device", forward("%value", "%type")},
      {"flow.tensor.empty flow.tensor.alloca", ": %type",
       "%results tensor.empty(%type.sizes) : %type"},
      {"flow.tensor.splat", "%value : %type",
       "%empty = tensor.empty(%type.sizes) : %type\n"
       "%results linalg.fill ins(%value : %type.element) outs(%empty : %type) -> %type"},
      {"flow.tensor.load", "%tensor[%indexes] : %type",
       "%results tensor.extract %tensor[%indexes] : %type"},
      {"flow.tensor.load", "%tensor : %type", "%results tensor.extract %tensor[] : %type"},
      {"flow.tensor.store", "%value, %tensor[%indexes] : %type",
       "%results tensor.insert %value into %tensor[%indexes] : %type"},
      {"flow.tensor.slice", "%tensor[%starts for %lengths] : %from -> %to",
       "%results tensor.extract_slice %tensor[%starts][%to.extents][%to.ones] : %from to %to"},
      {"flow.tensor.update", "%part, %tensor[%starts] : %from -> %tied as %to",
       "%results tensor.insert_slice %part into %tensor[%starts][%from.extents][%from.ones] : "
       "%from into %to"},
  };
  return rules;
}

} // namespace irscope::iree
