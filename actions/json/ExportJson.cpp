#include "actions/export/Exports.h"
#include "actions/json/JsonFields.h"

namespace irscope {
namespace {

Json commandToJson(const PassCommand &command) {
  return {{"command", command.words}, {"warnings", command.warnings}};
}

} // namespace

std::string toJson(const ExportedStages &exported) {
  return serialized({{"folder", exported.folder.string()}, {"files", exported.files}});
}

std::string toJson(const ExportedReproducer &exported) {
  Json document = commandToJson(exported.reproducer.command);
  document["text"] = exported.namesFile ? Json() : Json(exported.reproducer.text);
  return serialized(document);
}

std::string toJson(const std::vector<PrunedPipeline> &pipelines) {
  Json all = Json::array();
  for (const PrunedPipeline &each : pipelines)
    all.emplace_back(Json{{"compilation", each.compilation},
                          {"pipeline", each.pipeline},
                          {"kept", each.keptPasses},
                          {"dropped", each.droppedPasses}})
        .update(commandToJson(each.command));
  return serialized({{"pipelines", all}});
}

} // namespace irscope
