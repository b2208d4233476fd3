// TMA in im2col mode.

#include "replay/run/emulator/asynchronous/TensorMap.h"
#include "tests/replay/run/emulator/RunBody.h"

namespace irscope::test {
namespace {

constexpr int channels = 4, width = 5, height = 4, images = 2, pixels = 32;

/// Each word of the tensor holds its number, from 1. Gives the first channel of each pixel that
/// the copy loads, with a padding of one all round and a step of two across.
Result<std::vector<int32_t>> load(std::string_view mode, std::string_view start,
                                  std::string_view offsets) {
  const std::unique_ptr<Device> device = makeCpuDevice();
  const auto place = [&](std::span<const std::byte> bytes) {
    const DeviceAddress address = device->allocate(bytes.size()).value();
    EXPECT_TRUE(device->upload(address, bytes));
    return address;
  };
  const auto parameter = [](const DeviceAddress &address) {
    const auto bytes = std::as_bytes(std::span(&address, 1));
    return std::vector(bytes.begin(), bytes.end());
  };
  std::vector<int32_t> tensor(channels * width * height * images);
  std::iota(tensor.begin(), tensor.end(), 1);
  const emulator::ImageAxis axes[] = {{{-1, -1}, 2}, {{-1, -1}, 1}};
  const DeviceAddress map =
      place(TRY(emulator::encodeIm2colMap({.address = place(std::as_bytes(std::span(tensor))),
                                           .dataType = 3,
                                           .sizes = {channels, width, height, images},
                                           .strideBytes = {16, 16 * width, 16 * width * height},
                                           .box = {channels, pixels}},
                                          axes)));
  std::vector<int32_t> loaded(pixels);
  const DeviceAddress out = place(std::as_bytes(std::span(loaded)));
  const ModuleId module = TRY(device->load(kernelAround(
      fmt::format(R"(setp.eq.u32 %p1, %t, 0; @%p1 mbarrier.init.shared.b64 [done], 1; bar.sync 0;
        @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [done], 512;
        @%p1 cp.async.bulk.tensor.4d.shared::cluster.global.{}.mbarrier::complete_tx::bytes [tile], [%in, {{{}}}], [done] {};
        again: mbarrier.try_wait.parity.shared.b64 %p0, [done], 0; @!%p0 bra again;
        mov.u32 %r2, tile; mad.lo.u32 %r2, %t, 16, %r2; ld.shared.u32 %r3, [%r2];
        st.u32 [%result], %r3;)",
                  mode, start, offsets),
      ".shared .align 128 .b8 tile[512]; .shared .align 8 .b64 done;", {"sm_90", "8.0"})));
  TRY(device->launch({.module = module,
                      .kernel = "kernel",
                      .block = {pixels, 1, 1},
                      .parameters = {parameter(map), parameter(out)}}));
  TRY(device->download(std::as_writable_bytes(std::span(loaded)), out));
  return loaded;
}

TEST(Im2col, LoadsWhatOneTapOfAFilterSees) {
  std::vector<int32_t> seen;
  for (int image = 0; image < images; ++image)
    for (int y = 1; y <= height; ++y)
      for (int x = -1; x < width - 1; x += 2)
        seen.push_back(x < 0 || y == height ? 0
                                            : 1 + ((image * height + y) * width + x) * channels);
  // It starts at the second place of the second row, and goes on past the last image.
  seen.erase(seen.begin(), seen.begin() + 4);
  seen.resize(pixels);
  EXPECT_EQ(load("im2col", "0, 1, 0, 0", ", {0, 2}").value(), seen);
}

TEST(Im2col, NamesACopyThatDoesNotFitItsMap) {
  const auto faultOf = [](const auto &result) { return result ? "" : result.error().message; };
  EXPECT_THAT(faultOf(load("tile", "0, 0, 0, 0", "")), HasSubstr("its tensor map is for im2col"));
  EXPECT_THAT(faultOf(load("im2col", "0, 4, 0, 0", ", {0, 0}")),
              HasSubstr("starts at 4 in dimension 1, outside the tensor map's -1 to 3"));
}

} // namespace
} // namespace irscope::test
