#pragma once

#include "app/irscope/Command.h"

namespace irscope {

std::unique_ptr<Command> makeRecordCommand();
std::unique_ptr<Command> makeIngestCommand();
std::unique_ptr<Command> makePassesCommand();
std::unique_ptr<Command> makeShowCommand();
std::unique_ptr<Command> makeOutlineCommand();
std::unique_ptr<Command> makeDiffCommand();
std::unique_ptr<Command> makeCfgCommand();
std::unique_ptr<Command> makeNoopsCommand();
std::unique_ptr<Command> makeExplainCommand();
std::unique_ptr<Command> makeCompareCommand();
std::unique_ptr<Command> makeBlameCommand();
std::unique_ptr<Command> makeFindCommand();
std::unique_ptr<Command> makeStatsCommand();
std::unique_ptr<Command> makeExportCommand();
std::unique_ptr<Command> makePtxCommand();
std::unique_ptr<Command> makeLaunchesCommand();
std::unique_ptr<Command> makeReplayCommand();
std::unique_ptr<Command> makeValuesCommand();
std::unique_ptr<Command> makeOriginCommand();
std::unique_ptr<Command> makeBisectCommand();
std::unique_ptr<Command> makeBundleCommand();
std::unique_ptr<Command> makeDoctorCommand();

/// In the order of the help text.
inline constexpr std::unique_ptr<Command> (*commandMakers[])() = {
    makeRecordCommand,  makeIngestCommand,  makePassesCommand, makeShowCommand,
    makeOutlineCommand, makeDiffCommand,    makeCfgCommand,    makeNoopsCommand,
    makeExplainCommand, makeCompareCommand, makeBlameCommand,  makeFindCommand,
    makeStatsCommand,   makeExportCommand,  makePtxCommand,    makeLaunchesCommand,
    makeReplayCommand,  makeValuesCommand,  makeOriginCommand, makeBisectCommand,
    makeBundleCommand,  makeDoctorCommand,
};

} // namespace irscope
