#include "tests/replay/values/ProbedStage.h"

#include "parser/OpenTrace.h"

namespace irscope::test {

void ProbedStage::open(const std::string &name, const std::string &text, GivenArguments arguments) {
  trace = must(openTrace(folder.write(name, text)));
  stage = must(dumpedText(*trace, 1, Side::After));
  request.arguments = std::move(arguments);
}

void ProbedStage::useTriton() {
  const std::filesystem::path python = buildPath("producers/bin/python");
  if (!exists(python))
    GTEST_SKIP() << "scripts/setup-producers has not installed Triton";
  setenv("TRITON_PYTHON", python.c_str(), /*overwrite=*/0);
}

int ProbedStage::lineOf(std::string_view part) const {
  const size_t offset = stage.find(part);
  if (offset == std::string::npos)
    throw std::runtime_error("no line has " + std::string(part));
  return 1 + static_cast<int>(std::count(stage.begin(), stage.begin() + offset, '\n'));
}

Result<Answer<ValuesReport>> ProbedStage::ask(std::string_view part,
                                              const ProbeFilter &filter) const {
  return findValues(*trace, {{request, lineOf(part), filter}});
}

std::vector<ValueHistory> ProbedStage::valuesOn(std::string_view part,
                                                const ProbeFilter &filter) const {
  const Answer<ValuesReport> answer = must(ask(part, filter));
  EXPECT_FALSE(answer.value.observed.fault) << part;
  EXPECT_THAT(messagesOf(answer.caveats), Each(testing::Not(HasSubstr("plain one")))) << part;
  return answer.value.observed.values;
}

Numbers ProbedStage::numbersOn(std::string_view part, const ProbeFilter &filter) const {
  return valuesOf(valuesOn(part, filter).front().stacked());
}

Numbers ProbedStage::input(size_t number) const {
  return valuesOf(must(prepareJob(*trace, request)).arguments.at(number));
}

} // namespace irscope::test
