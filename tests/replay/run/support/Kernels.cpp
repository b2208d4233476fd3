#include "tests/replay/run/support/Kernels.h"

namespace irscope::test {

std::string kernelAround(std::string_view body, std::string_view declarations, PtxTarget target) {
  return fmt::format(R"(.version {}
.target {}
.address_size 64
{}
.visible .entry kernel(.param .u64 in, .param .u64 out) {{
.reg .b16 %h<8>;
.reg .b32 %t, %r<64>;
.reg .b64 %in, %out, %mine, %result, %d<32>;
.reg .pred %p<8>;
ld.param.u64 %in, [in];
ld.param.u64 %out, [out];
mov.u32 %t, %tid.x;
mov.u32 %r0, %ctaid.x;
mov.u32 %r1, %ntid.x;
mad.lo.u32 %t, %r0, %r1, %t;
mad.wide.u32 %mine, %t, 4, %in;
mad.wide.u32 %result, %t, 4, %out;
{}
ret;
}}
)",
                     target.version, target.name, declarations, body);
}

Job kernelJob(const std::string &ptx, const LaunchShape &shape, Array in, Array out, int launches) {
  // Each buffer's address is followed by its sizes.
  const int outSlot = 1 + in.shape.size();
  HostCode host;
  for (int launch = 0; launch < launches; ++launch)
    host.launch(shape, {host.argumentSlot(0), host.argumentSlot(outSlot)});
  return host.job({std::move(in), std::move(out)}, ptx);
}

} // namespace irscope::test
