#include "replay/driver/constants/ConstantStore.h"

#include "core/ir/mlir/MlirLexer.h"
#include "core/ir/mlir/MlirOutline.h"
#include "core/support/Hash.h"
#include "core/support/Text.h"
#include "replay/bundle/Array.h"
#include "replay/driver/constants/ConstantMatching.h"

#include <fmt/ranges.h>

#include <ranges>

namespace irscope {
namespace {

/// A resource's data starts with its alignment.
constexpr size_t alignmentDigits = 8;

std::string nameFor(std::string_view seed) {
  const ContentHash hash = ContentHash::of(seed);
  return fmt::format("{}{:016x}{:016x}", ConstantStore::namePrefix, hash.high, hash.low);
}

/// Empty unless the token is `"0x..."`.
std::string_view digitsOf(std::string_view token) {
  return takePrefix(token, "\"0x") && takeSuffix(token, "\"") && token.size() % 2 == 0 ? token : "";
}

/// Empty on any other character.
std::string bytesOf(std::string_view digits) {
  static constexpr auto values = [] {
    std::array<uint8_t, 256> table{};
    table.fill(0xFF);
    for (uint8_t value = 0; value < 16; ++value)
      table["0123456789abcdef"[value]] = table["0123456789ABCDEF"[value]] = value;
    return table;
  }();
  std::string bytes(digits.size() / 2, '\0');
  uint8_t seen = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const uint8_t high = values[static_cast<uint8_t>(digits[2 * i])];
    const uint8_t low = values[static_cast<uint8_t>(digits[(2 * i) + 1])];
    seen |= high | low;
    bytes[i] = static_cast<char>(high << 4 | low);
  }
  return seen < 16 ? bytes : std::string();
}

bool repeats(std::string_view data, size_t period) {
  return period > 0 && period <= data.size() && data.starts_with(data.substr(period));
}

} // namespace

Resources resourcesOf(const Outline &outline) {
  Resources resources;
  const std::span<const Token> tokens = outline.tokensOf(outline.resources);
  for (size_t i = 0, name = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i].is("{") || tokens[i].is(","))
      name = i + 1;
    const std::string_view digits = digitsOf(tokens[i + 1].text);
    if (tokens[i].is(":") && digits.size() > alignmentDigits)
      resources.emplace(tokens[name].kind == TokenKind::String
                            ? unquote(tokens[name].text)
                            : trim({tokens[name].text.data(), tokens[i].text.data()}),
                        digits.substr(alignmentDigits));
  }
  return resources;
}

std::string withEdits(std::string_view text, const TextEdits &edits) {
  std::string edited;
  size_t copied = 0;
  for (const auto &[offset, edit] : edits) {
    edited.append(text, copied, offset - copied).append(edit.second);
    copied = offset + edit.first;
  }
  return edited.append(text, copied);
}

std::string spellingOf(const ConstantType &type) {
  return fmt::format("{}{}{}", fmt::join(type.shape, "x"), type.shape.empty() ? "" : "x",
                     type.element);
}

std::string ConstantStore::add(std::string_view seed, SuppliedConstant constant) {
  constant.name = nameFor(seed);
  const std::lock_guard lock(mutex_);
  return constants_.try_emplace(std::string(constant.name), std::move(constant)).first->first;
}

std::string ConstantStore::addHex(std::string_view digits) {
  if (const SuppliedConstant *known = find(nameFor(digits)))
    return known->name;
  const auto bytes = std::make_shared<std::string>(bytesOf(digits));
  return bytes->empty() ? "" : add(digits, {.byteCount = bytes->size(), .bytes = bytes});
}

std::string ConstantStore::addMadeUp(std::string_view seed, const ConstantType &type) {
  const std::string spelled = spellingOf(type);
  return add(fmt::format("{} {}", seed, spelled), {.madeUpType = spelled});
}

Result<std::string> ConstantStore::addShown(const ModuleConstant &constant, std::string_view text,
                                            const Resources &resources, int dump) {
  if (constant.resource == elidedResource)
    return "";
  if (find(constant.resource) != nullptr)
    return constant.resource;
  if (const auto own = resources.find(constant.resource); own != resources.end())
    return addHex(own->second);
  if (!constant.resource.empty())
    return findInDumps(constant.resource, dump);

  std::string_view elements = text.substr(constant.offset, constant.size - 1);
  elements = trim(elements.substr(elements.find('<') + 1));
  const ConstantType &type = constant.type;
  // The digits of an i1 are packed bits.
  if (const std::optional<ElementType> element = parseElementType(type.element);
      element && element != ElementType::I1 &&
      digitsOf(elements).size() == 2 * sizeInBytes(*element) * type.count())
    return addHex(digitsOf(elements));
  std::string flat(elements);
  if (std::erase_if(flat, [](char c) { return c == '[' || c == ']' || std::isspace(c) != 0; }) > 0)
    flat = '[' + flat + ']';
  flat = fmt::format("dense<{}> : tensor<{}x{}>", flat, type.count(), type.element);
  return add(flat, {.literal = flat});
}

Result<std::string> ConstantStore::findInDumps(const std::string &resource, int dump) {
  const std::lock_guard lock(dumpsMutex_);
  const int compilation = TRY(trace_.dump(dump)).compilation;
  const auto [known, isNew] = epilogues_.try_emplace(compilation);
  std::vector<std::pair<int, PieceId>> &epilogues = known->second;
  for (int number = 1; isNew; ++number) {
    const Result<DumpRecord> record = trace_.dump(number);
    if (!record)
      break;
    if (record->compilation == compilation && record->path.size() <= 1 &&
        (epilogues.empty() || epilogues.back().second != record->margins.epilogue))
      epilogues.emplace_back(number, record->margins.epilogue);
  }

  const auto later = std::ranges::upper_bound(epilogues, dump, {}, &std::pair<int, PieceId>::first);
  std::vector<std::pair<int, PieceId>> nearestFirst(std::reverse_iterator(later), epilogues.rend());
  nearestFirst.insert(nearestFirst.end(), later, epilogues.end());
  for (const PieceId piece : nearestFirst | std::views::values) {
    const std::map<std::string, std::string> &names = TRY(epilogue(piece))->names;
    if (const auto found = names.find(resource); found != names.end())
      return found->second;
  }
  return "";
}

Result<const ConstantStore::Epilogue *> ConstantStore::epilogue(PieceId piece) {
  const std::lock_guard lock(piecesMutex_);
  if (const auto known = pieces_.find(piece); known != pieces_.end())
    return &known->second;
  const std::string text = TRY(trace_.pieces().read(piece));
  Epilogue read;
  TextEdits edits;
  for (const auto &[name, digits] : resourcesOf(TRY(outlineMlir(text)))) {
    read.names[name] = addHex(digits);
    if (digits.size() > mostInlineDigits && !read.names[name].empty())
      edits[offsetIn(text, digits)] = {digits.size(), ""};
  }
  if (!edits.empty())
    read.slimText = withEdits(text, edits);
  return &(pieces_[piece] = std::move(read));
}

const SuppliedConstant *ConstantStore::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = constants_.find(name);
  return found == constants_.end() ? nullptr : &found->second;
}

bool ConstantStore::isSplat(std::string_view name, const ConstantType &type) const {
  const SuppliedConstant &constant = *find(name);
  if (constant.bytes)
    return repeats(*constant.bytes, constant.byteCount / type.count());
  const std::string_view literal = constant.literal;
  const size_t open = literal.find('[');
  if (open == std::string_view::npos)
    return false;
  const std::string list =
      fmt::format("{},", literal.substr(open + 1, literal.find(']') - open - 1));
  return repeats(list, list.find(',') + 1);
}

} // namespace irscope
