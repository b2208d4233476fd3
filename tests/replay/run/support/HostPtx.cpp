#include "tests/replay/run/support/HostPtx.h"

namespace irscope::test {

Value HostCode::newRegister() {
  return Value(fmt::format("%v{}", names_++));
}

void HostCode::setResultSlots(const std::vector<Value> &values) {
  for (size_t index = 0; index < values.size(); ++index)
    store(Value("%results"), 8 * index, values[index]);
}

Value HostCode::call(const std::string &function, const std::vector<Value> &arguments) {
  arities_[function] = arguments.size();
  std::string list;
  body_ += "{\n.param .b64 out;\n";
  for (size_t index = 0; index < arguments.size(); ++index) {
    body_ += fmt::format(".param .b64 in{0};\nst.param.b64 [in{0}], {1};\n", index,
                         arguments[index].text);
    list += fmt::format("{}in{}", index == 0 ? "" : ", ", index);
  }
  Value result = newRegister();
  body_ += fmt::format("call.uni (out), {}, ({});\nld.param.b64 {}, [out];\n}}\n", function, list,
                       result.text);
  return result;
}

Value HostCode::load(const Value &address, int offset, std::string_view type) {
  Value result = newRegister();
  body_ += fmt::format("ld.{} {}, [{}+{}];\n", type, result.text, address.text, offset);
  return result;
}

void HostCode::store(const Value &address, int offset, const Value &value, std::string_view type) {
  body_ += fmt::format("st.{} [{}+{}], {};\n", type, address.text, offset, value.text);
}

Value HostCode::compute(std::string_view instruction, const Value &left, const Value &right) {
  Value result = newRegister();
  body_ += fmt::format("{} {}, {}, {};\n", instruction, result.text, left.text, right.text);
  return result;
}

Value HostCode::string(std::string_view text) {
  Value result = newRegister();
  globals_ += fmt::format(".global .b8 text{}[{}] = {{", names_, text.size() + 1);
  for (const char letter : text)
    globals_ += fmt::format("{:d}, ", letter);
  globals_ += "0};\n";
  body_ += fmt::format("cvta.global.u64 {}, text{};\n", result.text, names_);
  return result;
}

Value HostCode::constant(const std::string &name) {
  Value result = newRegister();
  globals_ += fmt::format(".extern .global .align 8 .b8 {}[];\n", name);
  body_ += fmt::format("cvta.global.u64 {}, {};\n", result.text, name);
  return result;
}

Value HostCode::words(const std::vector<Value> &values) {
  Value address = add(Value("%stack"), stackBytes_);
  for (size_t index = 0; index < values.size(); ++index)
    store(address, 8 * index, values[index]);
  stackBytes_ += 8 * values.size();
  return address;
}

void HostCode::launch(const LaunchShape &shape, const std::vector<Value> &parameters) {
  std::vector<Value> addresses;
  addresses.reserve(parameters.size());
  for (const Value &parameter : parameters)
    addresses.push_back(words({parameter}));
  const Value module = call("mgpuModuleLoadJIT", {string("module"), 2});
  const Value kernel = call("mgpuModuleGetFunction", {module, string(shape.kernel)});
  const Value stream = call("mgpuStreamCreate");
  std::vector<Value> arguments{kernel,
                               shape.blocks,
                               1,
                               1,
                               shape.threads,
                               1,
                               1,
                               shape.sharedBytes,
                               stream,
                               words(addresses),
                               0,
                               std::ssize(parameters)};
  if (shape.clusterBlocks != 0)
    arguments.insert(arguments.begin() + 1, {shape.clusterBlocks, 1, 1});
  call(shape.clusterBlocks != 0 ? "mgpuLaunchClusterKernel" : "mgpuLaunchKernel", arguments);
  call("mgpuStreamSynchronize", {stream});
  call("mgpuStreamDestroy", {stream});
}

void HostCode::beginLoop() {
  body_ += "mov.u64 %turn, 0;\nagain:\n";
}

void HostCode::endLoop(int count) {
  body_ += fmt::format(
      "add.u64 %turn, %turn, 1;\nsetp.lt.u64 %more, %turn, {};\n@%more bra again;\n", count);
}

Job HostCode::job(std::vector<Array> buffers, const std::string &kernelPtx) const {
  Bundle bundle{.signature = {.entry = "entry"}, .architecture = 80};
  for (const Array &buffer : buffers)
    bundle.signature.arguments.push_back({ParameterKind::Buffer, buffer.type, buffer.shape});
  if (!kernelPtx.empty())
    bundle.modules.push_back({"module", kernelPtx});

  std::string &ptx = bundle.hostPtx = ".version 7.0\n.target sm_80\n.address_size 64\n";
  for (const auto &[function, arity] : arities_) {
    ptx += fmt::format(".extern .func (.param .b64 out) {}(", function);
    for (size_t index = 0; index < arity; ++index)
      ptx += fmt::format("{}.param .b64 in{}", index == 0 ? "" : ", ", index);
    ptx += ");\n";
  }
  ptx += fmt::format(R"({}
.visible .func irscope_main(.param .b64 arguments, .param .b64 results) {{
.local .align 8 .b8 frame[{}];
.reg .b64 %arguments, %results, %stack, %turn, %v<{}>;
.reg .pred %more;
ld.param.b64 %arguments, [arguments];
ld.param.b64 %results, [results];
cvta.local.u64 %stack, frame;
{}ret;
}}
)",
                     globals_, stackBytes_ + 8, names_ + 1, body_);
  return {std::move(bundle), std::move(buffers)};
}

std::vector<double> valuesOf(const Array &array) {
  std::vector<double> values(array.elementCount());
  for (size_t position = 0; position < values.size(); ++position)
    values[position] = array.at(position);
  return values;
}

} // namespace irscope::test
