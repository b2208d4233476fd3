#pragma once

#include <QBuffer>
#include <QStringEncoder>
#include <QTextStream>

#include <string_view>

namespace irscope {

/// Turns a file's bytes into valid UTF-8. Qt honours a byte order mark.
class TextDecoder {
public:
  TextDecoder() { bytes_.open(QIODevice::ReadOnly | QIODevice::Unbuffered); }

  /// The first bytes must hold all of the mark. The text lasts until the next call.
  std::string_view decode(std::string_view bytes);

private:
  QBuffer bytes_;
  QTextStream stream_{&bytes_};
  QStringEncoder encoder_{QStringEncoder::Utf8};
  std::string text_;
};

} // namespace irscope
