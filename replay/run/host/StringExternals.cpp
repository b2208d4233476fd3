// C's string.h and ctype.h, in the "C" locale.

#include "replay/run/host/Externals.h"

#include <algorithm>
#include <cctype>

namespace irscope {
namespace {

constexpr size_t npos = std::string::npos;

/// For the functions that come with and without a count, which is their last argument.
template <bool counted> uint64_t limitAt(const Call &call, size_t index) {
  return counted ? call[index] : npos;
}

uint64_t addressOrNull(uint64_t start, size_t position) {
  return position == npos ? 0 : start + position;
}

template <bool counted> Result<uint64_t> measure(const Call &call) {
  return TRY(call.cString(call[0], limitAt<counted>(call, 1))).size();
}

template <bool counted, bool ignoresCase = false> Result<uint64_t> compare(const Call &call) {
  std::string left = TRY(call.cString(call[0], limitAt<counted>(call, 2)));
  std::string right = TRY(call.cString(call[1], limitAt<counted>(call, 2)));
  if (ignoresCase)
    for (std::string *text : {&left, &right})
      for (char &letter : *text)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::clamp(left.compare(right), -1, 1);
}

Result<uint64_t> compareBytes(const Call &call) {
  const std::span<std::byte> left = TRY(call.bytes(call[0], call[2], Access::Read));
  const std::span<std::byte> right = TRY(call.bytes(call[1], call[2], Access::Read));
  const auto [inLeft, inRight] = std::ranges::mismatch(left, right);
  return inLeft == left.end() ? 0 : std::to_integer<int>(*inLeft) - std::to_integer<int>(*inRight);
}

template <bool givesEnd> Result<uint64_t> copy(const Call &call) {
  const std::string text = TRY(call.cString(call[1]));
  TRY(call.storeString(call[0], text));
  return call[0] + (givesEnd ? text.size() : 0);
}

template <bool givesEnd> Result<uint64_t> copyPadded(const Call &call) {
  const std::string text = TRY(call.cString(call[1], call[2]));
  const std::span<std::byte> target = TRY(call.bytes(call[0], call[2], Access::Write));
  std::fill(std::ranges::copy(std::as_bytes(std::span(text)), target.begin()).out, target.end(),
            std::byte{0});
  return call[0] + (givesEnd ? text.size() : 0);
}

template <bool counted> Result<uint64_t> append(const Call &call) {
  const uint64_t end = call[0] + TRY(call.cString(call[0])).size();
  TRY(call.storeString(end, TRY(call.cString(call[1], limitAt<counted>(call, 2)))));
  return call[0];
}

template <bool counted> Result<uint64_t> duplicate(const Call &call) {
  const std::string text = TRY(call.cString(call[0], limitAt<counted>(call, 1)));
  const uint64_t address =
      TRY(call.runtime.memory().allocate(Origin::Heap, "a heap allocation", text.size() + 1));
  TRY(call.storeString(address, text));
  return address;
}

/// The terminating zero can be found too.
template <bool last> Result<uint64_t> findCharacter(const Call &call) {
  const std::string text = TRY(call.cString(call[0])) + '\0';
  const auto wanted = static_cast<char>(call[1]);
  return addressOrNull(call[0], last ? text.rfind(wanted) : text.find(wanted));
}

/// It reads no further than to what it finds.
Result<size_t> positionOfByte(const Call &call, uint64_t address, uint64_t wanted, uint64_t count) {
  if (count == 0)
    return npos;
  std::span<std::byte> bytes = TRY(call.thread.bytesFrom(address, Access::Read));
  bytes = bytes.first(std::min<uint64_t>(bytes.size(), count));
  const auto found = std::ranges::find(bytes, static_cast<std::byte>(wanted));
  const size_t position = found == bytes.end() ? npos : found - bytes.begin();
  TRY(call.bytes(address, position == npos ? count : position + 1, Access::Read));
  return position;
}

Result<uint64_t> findByte(const Call &call) {
  return addressOrNull(call[0], TRY(positionOfByte(call, call[0], call[1], call[2])));
}

Result<uint64_t> findLastByte(const Call &call) {
  const std::span<std::byte> bytes = TRY(call.bytes(call[0], call[2], Access::Read));
  const std::string_view text(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  return addressOrNull(call[0], text.rfind(static_cast<char>(call[1])));
}

Result<uint64_t> copyThroughByte(const Call &call) {
  const size_t position = TRY(positionOfByte(call, call[1], call[2], call[3]));
  TRY(call.copy(call[0], call[1], position == npos ? call[3] : position + 1, Actor::Host));
  return addressOrNull(call[0] + 1, position);
}

Result<uint64_t> findString(const Call &call) {
  const std::string text = TRY(call.cString(call[0]));
  return addressOrNull(call[0], text.find(TRY(call.cString(call[1]))));
}

Result<uint64_t> findAnyOf(const Call &call) {
  const std::string text = TRY(call.cString(call[0]));
  return addressOrNull(call[0], text.find_first_of(TRY(call.cString(call[1]))));
}

template <bool ofMembers> Result<uint64_t> measureSpan(const Call &call) {
  const std::string text = TRY(call.cString(call[0]));
  const std::string set = TRY(call.cString(call[1]));
  return std::min(text.size(), ofMembers ? text.find_first_not_of(set) : text.find_first_of(set));
}

struct TokenCursor {
  uint64_t address = 0;
};

Result<uint64_t> nextToken(const Call &call) {
  uint64_t &cursor = call.runtime.state<TokenCursor>().address;
  const uint64_t start = call[0] != 0 ? call[0] : cursor;
  const std::string text = TRY(call.cString(start));
  const std::string separators = TRY(call.cString(call[1]));
  const size_t first = text.find_first_not_of(separators);
  const size_t end = text.find_first_of(separators, first);
  cursor = start + (end == npos ? text.size() : end + 1);
  if (end != npos)
    TRY(call.store(start + end, '\0'));
  return addressOrNull(start, first);
}

/// glibc takes a `char` of either sign, and EOF.
constexpr int lowestCharacter = -128, highestCharacter = 255;

External ofCharacter(int (*function)(int)) {
  return {1, [function](const Call &call) -> Result<uint64_t> {
            const auto character = static_cast<int32_t>(call[0]);
            if (character < lowestCharacter || character > highestCharacter)
              return fail(ErrorKind::Fault, "the host code takes {} for a character", character);
            return function(character);
          }};
}

template <auto locate> struct CharacterTable {
  uint64_t pointer = 0;
};

/// glibc's macros index a table, through the address of a pointer to its element 0.
template <auto locate> Result<uint64_t> characterTable(const Call &call) {
  uint64_t &pointer = call.runtime.state<CharacterTable<locate>>().pointer;
  if (pointer != 0)
    return pointer;
  const auto *const own = *locate();
  const auto bytes = std::as_bytes(std::span(own + lowestCharacter, own + highestCharacter + 1));
  MirroredMemory &memory = call.runtime.memory();
  const uint64_t table = TRY(memory.adopt("a table of ctype.h", {bytes.begin(), bytes.end()}));
  pointer = TRY(memory.allocate(Origin::Fixed, "a pointer of ctype.h", sizeof table));
  TRY(call.store(pointer, table + (-lowestCharacter * sizeof *own)));
  return pointer;
}

} // namespace

#define SERVE(name) (table[#name] = ofCharacter(::name))

void addStringExternals(ExternalTable &table) {
  table["strlen"] = {1, measure<false>};
  table["strnlen"] = {2, measure<true>};
  table["strspn"] = {2, measureSpan<true>};
  table["strcspn"] = {2, measureSpan<false>};
  table["strcmp"] = table["strcoll"] = {2, compare<false>};
  table["strncmp"] = {3, compare<true>};
  table["strcasecmp"] = {2, compare<false, true>};
  table["strncasecmp"] = {3, compare<true, true>};
  table["memcmp"] = table["bcmp"] = {3, compareBytes};

  table["strcpy"] = table["__strcpy_chk"] = {2, copy<false>};
  table["stpcpy"] = table["__stpcpy_chk"] = {2, copy<true>};
  table["strncpy"] = table["__strncpy_chk"] = {3, copyPadded<false>};
  table["stpncpy"] = table["__stpncpy_chk"] = {3, copyPadded<true>};
  table["strcat"] = table["__strcat_chk"] = {2, append<false>};
  table["strncat"] = table["__strncat_chk"] = {3, append<true>};
  table["strdup"] = {1, duplicate<false>};
  table["strndup"] = {2, duplicate<true>};
  table["memccpy"] = {4, copyThroughByte};

  table["strchr"] = table["index"] = {2, findCharacter<false>};
  table["strrchr"] = table["rindex"] = {2, findCharacter<true>};
  table["memchr"] = {3, findByte};
  table["memrchr"] = {3, findLastByte};
  table["strstr"] = {2, findString};
  table["strpbrk"] = {2, findAnyOf};
  table["strtok"] = {2, nextToken};

  SERVE(isalnum), SERVE(isalpha), SERVE(isblank), SERVE(iscntrl), SERVE(isdigit), SERVE(isgraph);
  SERVE(islower), SERVE(isprint), SERVE(ispunct), SERVE(isspace), SERVE(isupper), SERVE(isxdigit);
  SERVE(isascii), SERVE(toascii), SERVE(tolower), SERVE(toupper);
  table["__ctype_b_loc"] = {0, characterTable<__ctype_b_loc>};
  table["__ctype_tolower_loc"] = {0, characterTable<__ctype_tolower_loc>};
  table["__ctype_toupper_loc"] = {0, characterTable<__ctype_toupper_loc>};
}

} // namespace irscope
