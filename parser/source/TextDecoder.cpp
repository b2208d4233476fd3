#include "parser/source/TextDecoder.h"

namespace irscope {

std::string_view TextDecoder::decode(std::string_view bytes) {
  bytes_.buffer().setRawData(bytes.data(), std::ssize(bytes));
  bytes_.seek(0);
  const QString decoded = stream_.readAll();
  text_.resize(std::max<size_t>(text_.size(), encoder_.requiredSpace(decoded.size() + 1)));
  return {text_.data(), encoder_.appendToBuffer(text_.data(), decoded)};
}

} // namespace irscope
