irscope_library(irscope_core fmt::fmt PRIVATE SQLiteCpp PkgConfig::re2 PkgConfig::xxhash PkgConfig::zstd
  Threads::Threads irscope_demangle)
