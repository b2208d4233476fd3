#pragma once

#include "actions/Status.h"
#include "core/query/flow/StageFlow.h"
#include "replay/driver/Replay.h"

namespace irscope {

struct FlowRequest {
  int stage = 0;
  Side side = Side::After;
  /// As stageFlow() takes it.
  std::string function;
  /// A run on the emulator, to count blocks and edges in. Its stage and side are ignored.
  std::optional<ReplayRequest> run;
};

struct FlowReport {
  Stage stage;
  StageFlow flow;
  /// Why a run gave no counts, or what ended it early.
  std::optional<Error> runError;
};

/// A run that fails leaves the graph, and gives the answer its status.
Result<Answer<FlowReport>> findStageFlow(const Trace &trace, FlowRequest request,
                                         const std::stop_token &stop = {});
std::string toJson(const FlowReport &report);

/// `5 blocks, 6 edges; 2 blocks and 3 edges added, 1 edge removed`
std::string summarize(const StageFlow &flow);
/// `lines 4-9`, `line 4`; for a removed block, `was lines 4-9`.
std::string describeLines(const StageFlow::Block &block);
/// For Graphviz.
std::string toDot(const StageFlow &flow);

} // namespace irscope
