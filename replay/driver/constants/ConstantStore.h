#pragma once

#include "core/trace/Trace.h"
#include "replay/bundle/SuppliedConstants.h"
#include "replay/driver/constants/ModuleConstants.h"

#include <map>
#include <mutex>

namespace irscope {

/// By name, the strings of hex digits in a module's `{-# ... #-}` section. They point into its
/// text.
using Resources = std::map<std::string, std::string_view>;

Resources resourcesOf(const Outline &outline);

/// Smaller data stays in a stage's text, where a front end can read it, as it must a list of sizes.
inline constexpr size_t mostInlineDigits = size_t{2} * 4096;

/// By offset in a text: how much to replace, and with what.
using TextEdits = std::map<size_t, std::pair<size_t, std::string>>;

std::string withEdits(std::string_view text, const TextEdits &edits);

/// Holds the data of constants under names of its own, which depend on nothing but that data. Any
/// thread may use it.
class ConstantStore {
public:
  static constexpr std::string_view namePrefix = "irscope_";

  /// `trace` must outlive it.
  explicit ConstantStore(const Trace &trace) : trace_(trace) {}

  /// The name for a constant whose data its own text shows, or else the nearest dump of the same
  /// compilation as `dump`. Empty where none does.
  Result<std::string> addShown(const ModuleConstant &constant, std::string_view text,
                               const Resources &resources, int dump);

  /// The same `seed` gives the same name.
  std::string addMadeUp(std::string_view seed, const ConstantType &type);

  /// Null for a name that is not the store's. It lasts as long as the store.
  const SuppliedConstant *find(std::string_view name) const;

  /// Whether all elements are equal, so that a printer would show one and elide nothing.
  bool isSplat(std::string_view name, const ConstantType &type) const;

  /// What follows the operation of a dump.
  struct Epilogue {
    /// The store's name for each resource.
    std::map<std::string, std::string> names;
    /// The text without the data of the large resources; none where it has no such.
    std::optional<std::string> slimText;
  };

  /// It is read once, and lasts as long as the store.
  Result<const Epilogue *> epilogue(PieceId piece);

private:
  std::string addHex(std::string_view digits);
  std::string add(std::string_view seed, SuppliedConstant constant);
  Result<std::string> findInDumps(const std::string &resource, int dump);

  const Trace &trace_;
  mutable std::mutex mutex_;
  std::map<std::string, SuppliedConstant, std::less<>> constants_;

  std::mutex dumpsMutex_;
  /// By compilation, the first dump of each run with one epilogue.
  std::map<int, std::vector<std::pair<int, PieceId>>> epilogues_;

  std::mutex piecesMutex_;
  std::map<PieceId, Epilogue> pieces_;
};

/// As SuppliedConstant::madeUpType spells it.
std::string spellingOf(const ConstantType &type);

} // namespace irscope
