#include "replay/compile/iree/Rewrite.h"

#include <algorithm>
#include <set>

namespace irscope::iree {
namespace {

/// `gpu` has this many linear mapping dimensions.
constexpr int64_t mappingDimensions = 10;

bool matches(Tokens tokens, size_t at, std::initializer_list<std::string_view> spellings) {
  return at + spellings.size() <= tokens.size() &&
         std::ranges::equal(tokens.subspan(at, spellings.size()), spellings, {}, &Token::text);
}

/// The length of the `, <memory space>` at `at`, if it is one that generic pointers reach; else 0.
size_t plainMemorySpaceAt(Tokens tokens, size_t at) {
  for (const std::string_view kind : {"storage_buffer", "uniform_buffer"}) {
    if (matches(tokens, at, {",", "#hal.descriptor_type", "<", kind, ">", ">"}))
      return 5;
  }
  for (const std::string_view space : {"global", "private"}) {
    if (matches(tokens, at, {",", "#gpu.address_space", "<", space, ">", ">"}))
      return 5;
  }
  return 0;
}

/// Numbers the dimensions `x`, `y`, `z`, `z:1`, ... from 0. A lane's is a number already.
std::optional<int64_t> mappingDimension(Tokens inside) {
  if (inside.size() == 1 && inside[0].kind == TokenKind::Number)
    return numberOf(inside[0]);
  if (inside.size() == 1 && (inside[0].is("x") || inside[0].is("y") || inside[0].is("z")))
    return inside[0].text[0] - 'x';
  if (inside.size() == 3 && matches(inside, 0, {"z", ":"}) && numberOf(inside[2]))
    return 2 + std::min(*numberOf(inside[2]), mappingDimensions);
  return std::nullopt;
}

/// Spells tokens without IREE's memory spaces and mappings, which MLIR's verifiers reject.
std::string spellUpstream(Tokens tokens) {
  std::string text;
  size_t copied = 0;
  const auto replace = [&](size_t at, size_t length, std::string_view replacement) {
    text += spell(tokens.subspan(copied, at - copied));
    text += replacement;
    copied = at + length;
  };
  for (size_t i = 0; i < tokens.size(); i = std::max(i + 1, copied)) {
    const bool mapsWorkgroups = matches(tokens, i, {"#iree_codegen.workgroup_mapping", "<"});
    if (const size_t length = plainMemorySpaceAt(tokens, i)) {
      replace(i, length, "");
    } else if (tokens[i].is("scf.foreach_thread")) {
      replace(i, 1, " scf.forall ");
    } else if (mapsWorkgroups || matches(tokens, i, {"#iree_gpu.lane_id", "<"})) {
      const Tokens rest = tokens.subspan(i + 2);
      const size_t close = findOutsideBrackets(rest, ">");
      const auto dimension = mappingDimension(rest.first(close));
      if (dimension && close < rest.size())
        replace(
            i, close + 3,
            fmt::format("#gpu.{}<linear_dim_{}>", mapsWorkgroups ? "block" : "lane", *dimension));
    }
  }
  return text + spell(tokens.subspan(copied));
}

/// The SSA values among `tokens`, each with its `#N`.
std::vector<std::string> valuesIn(Tokens tokens) {
  std::vector<std::string> values;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != TokenKind::Value)
      continue;
    const bool numbered = i + 1 < tokens.size() && tokens[i + 1].kind == TokenKind::Attribute;
    values.push_back(spell(tokens.subspan(i, numbered ? 2 : 1)));
  }
  return values;
}

std::string commaSeparated(const std::vector<std::string> &items) {
  std::string text;
  for (const std::string &item : items)
    text += (text.empty() ? "" : ", ") + item;
  return text;
}

Tokens after(Tokens tokens, std::string_view spelling) {
  return tokens.subspan(std::min(findOutsideBrackets(tokens, spelling) + 1, tokens.size()));
}

/// The result types in the header of an interface operation, in parentheses.
std::string resultTypesIn(Tokens header, bool generic) {
  Tokens types = after(header, ":");
  if (generic)
    types = after(types, "->");
  types = types.first(
      std::min(findOutsideBrackets(types, "{"), findOutsideBrackets(types, "attributes")));
  const std::string text = spellUpstream(types);
  return text.starts_with('(') ? text : "(" + text + ")";
}

/// An operation whose operands are all of type `index`.
std::string onIndexes(std::string_view name, Tokens header, std::string_view attributes,
                      std::string_view resultTypes) {
  const std::vector<std::string> operands = valuesIn(header);
  return fmt::format("\"{}\"({}) {{{}}} : ({}) -> {}", name, commaSeparated(operands), attributes,
                     commaSeparated(std::vector<std::string>(operands.size(), "index")),
                     resultTypes);
}

/// The N of a leading `[N]`, or else of one of the keys.
std::optional<int64_t> indexIn(Tokens header, std::initializer_list<std::string_view> keys) {
  if (header.size() > 1 && header[0].is("["))
    return numberOf(header[1]);
  for (const std::string_view key : keys) {
    if (const auto number = numberAfter(header, key))
      return number;
  }
  return std::nullopt;
}

/// The first assumption on each operand of `util.assume.int`. Together they describe one call.
std::vector<std::string> firstRowIn(Tokens header) {
  std::vector<std::string> row;
  for (size_t i = 1; i + 1 < header.size(); ++i) {
    if (!header[i].is("<") || header[i + 1].is("{"))
      continue;
    const size_t start = header[i - 1].is("#util.int.assumption") ? i - 1 : i;
    if (start == 0 || header[start - 1].is(","))
      continue;
    const Tokens rest = header.subspan(i + 1);
    const Tokens fields = rest.first(findOutsideBrackets(rest, ">"));
    row.push_back(fmt::format("{}, {}, {}", numberAfter(fields, "umin").value_or(0),
                              numberAfter(fields, "umax").value_or(INT64_MAX),
                              numberAfter(fields, "udiv").value_or(1)));
  }
  return row;
}

tl::unexpected<Error> refuse(const Operation &op) {
  const bool onTensors = op.name.find(".dispatch.tensor.") != std::string_view::npos;
  return fail(ErrorKind::Unsupported, "cannot replay `{}`: {}", op.name,
              onTensors ? "the dispatch is still on tensors; try a stage after bufferization"
                        : "it has no counterpart in upstream MLIR for CUDA");
}

/// What replaces an operation of IREE's, from its name on.
Result<std::string> standInFor(const Operation &op, Tokens header) {
  const std::string types = resultTypesIn(header, op.generic);
  if (op.name == "util.assume.int" || op.name.ends_with(".dispatch.workload.ordinal")) {
    const std::vector<std::string> operands = valuesIn(header);
    const std::vector<std::string> row = firstRowIn(header);
    return fmt::format("\"{}\"({}) {{{}}} : {} -> {}", assumeOp, commaSeparated(operands),
                       row.empty() || row.size() != operands.size()
                           ? ""
                           : "row = array<i64: " + commaSeparated(row) + ">",
                       types, types);
  }
  if (op.name == "hal.return")
    return onIndexes(countsOp, header, "", "()");

  const bool isSubspan = op.name == "hal.interface.binding.subspan";
  if (isSubspan || op.name == "hal.interface.constant.load") {
    const auto number =
        isSubspan ? numberAfter(header, "binding") : indexIn(header, {"ordinal", "index"});
    if (!number || *number >= maxInterfaceSize || numberAfter(header, "set").value_or(0) != 0)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `{}`: it needs a number below {}, in descriptor set 0", op.name,
                  maxInterfaceSize);
    return onIndexes(isSubspan ? subspanOp : constantOp, header,
                     fmt::format("number = {}", *number), types);
  }

  const std::string_view query = op.name == "hal.interface.workgroup.id"      ? "gpu.block_id"
                                 : op.name == "hal.interface.workgroup.count" ? "gpu.grid_dim"
                                 : op.name == "hal.interface.workgroup.size"  ? "gpu.block_dim"
                                                                              : "";
  const auto axis = indexIn(header, {"dimension"});
  if (query.empty() || !axis || *axis > 2)
    return refuse(op);
  return fmt::format("{} {}", query, "xyz"[*axis]);
}

class Rewriter {
public:
  explicit Rewriter(const StageTokens &stage) : stage_(stage) {}

  void write(std::string_view text) { text_ += text; }

  Result<void> writeOperation(const Operation &op) {
    // Its result came and went, so only one that has a result parses.
    if (op.name == "memref.assume_alignment" && !op.hasResults())
      return {};
    const std::string_view dialect = dialectOf(op.name);
    if (dialect == "amdgpu" || dialect == "rocdl" || dialect == "spirv")
      return refuse(op);
    if (isIreeDialect(dialect)) {
      const std::string standIn = TRY(standInFor(op, TRY(stage_.headerOf(op))));
      TRY(writeTokens({op.tokens.begin, op.nameToken}));
      write(standIn);
    } else {
      size_t written = op.tokens.begin;
      for (const Region &region : op.regions) {
        TRY(writeTokens({written, region.tokens.begin}));
        TRY(writeRegion(region));
        written = region.tokens.end;
      }
      TRY(writeTokens({written, op.tokens.end}));
    }
    write("\n");
    return {};
  }

  Result<void> writeRegion(const Region &region) {
    size_t written = region.tokens.begin;
    for (const Operation &op : region.operations) {
      if (written < op.tokens.begin) {
        TRY(writeTokens({written, op.tokens.begin}));
        write("\n");
      }
      TRY(writeOperation(op));
      written = op.tokens.end;
    }
    return writeTokens({written, region.tokens.end});
  }

  /// Writes the symbols of `module` that the text so far refers to, directly or not.
  Result<void> writeReferenced(std::span<const Operation> module) {
    std::set<const Operation *> written;
    for (size_t count = SIZE_MAX; count != written.size();) {
      count = written.size();
      for (const Operation &op : module) {
        if (referenced_.contains(op.symbol) && written.insert(&op).second)
          TRY(writeOperation(op));
      }
    }
    return {};
  }

  std::string take() { return std::move(text_); }

private:
  Result<void> writeTokens(TokenRange range) {
    const std::vector<Token> tokens = TRY(stage_.expand(range));
    for (const Token &token : tokens) {
      if (token.kind == TokenKind::Symbol)
        referenced_.insert(unquote(token.text));
    }
    write(spellUpstream(tokens) + " ");
    return {};
  }

  const StageTokens &stage_;
  std::string text_;
  std::set<std::string> referenced_;
};

} // namespace

Result<std::string> rewriteDispatch(const StageTokens &stage, const Dispatch &dispatch) {
  Rewriter rewriter(stage);
  rewriter.write("module {\nfunc.func @iree.dispatch() ");
  TRY(rewriter.writeRegion(dispatch.function->regions.front()));
  rewriter.write("\n");
  TRY(rewriter.writeReferenced(dispatch.module));
  rewriter.write("}\n");
  rewriter.write(stage.outline().textOf(stage.outline().resources));
  return rewriter.take();
}

Result<std::string> rewriteWorkgroupCounts(const StageTokens &stage, const Operation &exportOp) {
  if (exportOp.regions.empty())
    return fail(ErrorKind::Unsupported, "`{}` has no region", exportOp.name);
  const Region &region = exportOp.regions.front();
  Rewriter rewriter(stage);
  // The arguments stand in a block label, or in `count(...)` before the region.
  const size_t end = region.labels.empty() ? region.tokens.begin : region.labels.front().end;
  for (const std::string &argument : valuesIn(TRY(stage.expand({exportOp.nameToken, end}))))
    rewriter.write(fmt::format("{} = \"{}\"() : () -> index\n", argument, workloadOp));
  for (const Operation &op : region.operations) {
    if (isIreeDialect(dialectOf(op.name)) && op.name != "hal.return")
      return fail(ErrorKind::Unsupported, "the export still shows `{}`", op.name);
    TRY(rewriter.writeOperation(op));
  }
  return rewriter.take();
}

} // namespace irscope::iree
