#pragma once

#include "core/ir/IrLanguage.h"
#include "core/producers/CompilerTool.h"
#include "core/support/Caveat.h"

namespace irscope {

class ProgramState;
class Trace;

/// What is known of the passes that a wrapper runs, its children.
enum class WrapperKind : uint8_t {
  /// Nothing.
  Any,
  /// It edits nothing before them, so its dump shows all of its own work.
  OnlyRuns,
  /// They run in rounds on the units within its own, and it edits those between rounds.
  EditsBetweenRounds,
  /// One runs on each unit within its own that it has just edited. Mostly there is none.
  EditsFirst,
  /// They run on the units within its own, and it does nothing else.
  Adaptor,
};

/// A pass that runs other passes.
struct Wrapper {
  /// Its argument, or its name where headers give no argument.
  std::string_view pass;
  WrapperKind kind = WrapperKind::Any;
};

/// Passes that the producer's `-opt` tool does not run as the compiler did.
struct PassLimit {
  /// How their arguments start.
  std::vector<std::string_view> passes;
  std::string_view warning;
};

/// A command that makes a log.
struct Recipe {
  std::string_view compiler;
  std::string_view command;
};

/// A file in which a compiler saves the whole program after one phase.
struct SavedPhase {
  /// The file's extension, without the dot.
  std::string_view name;
  Language language = Language::Mlir;
  /// No other compiler names a file so.
  bool isTelltale = false;
};

/// How a compiler prints dumps when no tool's command line asks for them. It prints them before
/// each pass, and after one only where it fails.
struct OwnDumping {
  /// As in PassManager.
  std::string_view oneWriter;
  std::string_view smallerDumps;
  /// Takes the place of advice to print more.
  std::string_view limit;
};

/// Which other stage of a compilation states what a replay needs, where its own stage does not.
struct ContextRule {
  /// It applies to a module that has all of the first texts and none of the second.
  std::vector<std::string_view> has;
  std::vector<std::string_view> lacks;
  /// The nearest module on that side which has all of `shows` is the one.
  bool isLater = false;
  std::vector<std::string_view> shows;
};

/// What is known of one compiler beyond its language. All but the name may be left out.
struct Producer {
  std::string_view name;
  std::vector<Recipe> recipes;
  /// Its programs that `record` can add flags to.
  std::vector<CompilerTool> tools;
  /// Whether a header shows that the log is this compiler's. Null for the language's own tools.
  bool (*recognizes)(std::string_view argument, std::string_view operation) = nullptr;
  /// Takes the place of its language's.
  std::string_view optTool;
  std::vector<PassLimit> passLimits;
  /// Edits the input of the pass with this argument so that the `-opt` tool takes it.
  void (*mendReproducer)(std::string_view argument, std::string &module) = nullptr;
  std::optional<OwnDumping> ownDumping;
  /// Whether a line only looks like a header. It is cut where its `IR Dump` or the like starts.
  bool (*isNoHeader)(std::string_view lead, std::string_view rest) = nullptr;
  std::vector<Wrapper> wrappers;
  /// In order.
  std::vector<SavedPhase> savedPhases;
  /// An entry that one of `earlyExports` defines can run only once `runnableExport` does.
  std::vector<std::string_view> earlyExports;
  std::string_view runnableExport;
  /// Appends to `module`, the program after `dump`, what a replay needs from other dumps. It is
  /// asked of every module of nested operations, since a file of IR has no header to go by.
  Result<void> (*completeModule)(const Trace &trace, const ProgramState &state, int dump,
                                 std::string &module, Caveats &caveats) = nullptr;
  /// A text with any of these refers to a parameter: a constant that the program reads from a file.
  std::vector<std::string_view> parameterMarks;
  /// What stands before `<"scope"::"key"> : TYPE` where the IR states a parameter's type.
  std::string_view parameterAttribute;
  /// Passes that only put code in another form, and so cannot mend its results.
  std::vector<std::string_view> translations;
  /// The pass that lowers layouts, where the pass with this argument has changed nothing else; or
  /// empty. A layout changes no value, so either of the two may be at fault.
  std::string_view (*lowererOfLayouts)(std::string_view argument, std::string_view before,
                                       std::string_view after) = nullptr;
  /// The first that applies counts.
  std::vector<ContextRule> contextRules;
  /// Its back end fuses a multiply and an add though no flag in the IR allows that. It needs
  /// `recognizes`.
  bool contractsByDefault = false;
  /// About how long a replay takes to compile a small stage. One above the default needs
  /// `recognizes`.
  uint64_t replayCompileMs = 150;
  /// Its own Python package lowers its stages, which are bare kernels. It needs `recognizes`.
  bool lowersInPython = false;
};

std::span<const Producer> producers();

/// Any program with the options of MLIR's pass manager, for other producers to build on.
CompilerTool mlirTool();

/// Tells from a log's headers which compiler printed it.
class ProducerDetector {
public:
  /// `followsSuccess` is for the dump after a pass that did not fail.
  void noteHeader(std::string_view argument, std::string_view operation, bool followsSuccess);

  /// None where the log comes from a tool with the pass manager's own options.
  std::optional<OwnDumping> ownDumping() const;
  /// That of the language, with what the producer does otherwise.
  PassManager passManager(Language language) const;
  /// The warning of the pass's PassLimit; empty where it has none.
  std::string_view limitOf(std::string_view argument) const;
  void mendReproducer(std::string_view argument, std::string &module) const;

private:
  const Producer *producer_ = nullptr;
  bool dumpsAfterSuccess_ = false;
};

} // namespace irscope
