irscope_library(irscope_parser irscope_core Qt6::Core
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::archive PkgConfig::re2)

# A cached trace is reused only by the very code that made it.
file(GLOB_RECURSE readerSources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/core/*.cpp ${PROJECT_SOURCE_DIR}/core/*.h *.cpp *.h)
set(digestHeader ${CMAKE_CURRENT_BINARY_DIR}/ReaderDigest.inc)
add_custom_command(OUTPUT ${digestHeader}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${digestHeader} "-DFILES=${readerSources}"
    -P ${PROJECT_SOURCE_DIR}/cmake/WriteDigest.cmake
  DEPENDS ${readerSources} VERBATIM)
target_sources(irscope_parser PRIVATE ${digestHeader})
target_include_directories(irscope_parser PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
