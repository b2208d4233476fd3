#include "replay/compile/triton/TritonLaunch.h"

namespace irscope::triton {
namespace {

using llvm::json::Object;

/// Triton numbers types as `tensormap.replace` does. The driver has f32.ftz after f64 and bf16.
uint32_t driversDataType(int64_t type) {
  constexpr int64_t flushingF32 = 8;
  constexpr int64_t bf16 = 10;
  return type == flushingF32 ? bf16 : type - (type > flushingF32 && type <= bf16 ? 1 : 0);
}

bool isSet(const Object &object, llvm::StringRef key) {
  return object.getBoolean(key).value_or(object.getInteger(key).value_or(0) != 0);
}

Result<TensorMapLayout> readLayout(const Object *descriptor) {
  TensorMapLayout layout;
  llvm::json::Path::Root root;
  const llvm::json::Value *box = descriptor ? descriptor->get("block_size") : nullptr;
  if (!box || !fromJSON(*box, layout.box, root) || !descriptor->getInteger("elem_type") ||
      !descriptor->getInteger("swizzle"))
    return fail(ErrorKind::Unsupported, "Triton does not give the layout of a tensor descriptor");
  if (isSet(*descriptor, "is_im2col"))
    return fail(ErrorKind::Unsupported,
                "the kernel takes an im2col descriptor, and a replay makes only tiled ones");
  layout.dataType = driversDataType(*descriptor->getInteger("elem_type"));
  layout.swizzle = *descriptor->getInteger("swizzle");
  layout.packing = isSet(*descriptor, "fp4_padded") ? 2 : 1;
  return layout;
}

} // namespace

Result<TritonLaunch> TritonLaunch::read(const llvm::json::Value &metadata) {
  const Object *fields = metadata.getAsObject();
  if (!fields)
    return fail(ErrorKind::Unsupported, "Triton does not say how the kernel is launched");
  TritonLaunch launch{static_cast<uint32_t>(fields->getInteger("shared").value_or(0))};
  launch.convention.blocksPerCell = fields->getInteger("num_ctas").value_or(1);
  for (const char *key : {"global_scratch_size", "profile_scratch_size"})
    if (fields->get(key))
      launch.convention.scratchBytes.push_back(fields->getInteger(key).value_or(0));
  if (const llvm::json::Array *descriptors = fields->getArray("tensordesc_meta"))
    for (const llvm::json::Value &descriptor : *descriptors)
      launch.convention.tensorMaps.push_back(TRY(readLayout(descriptor.getAsObject())));
  return launch;
}

} // namespace irscope::triton
