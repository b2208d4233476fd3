find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
if(IRSCOPE_BUILD_WINDOW)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
endif()
find_package(SQLiteCpp REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# irscope-run is copied to machines that have no libfmt, and distributions have no static one.
# Header-only fmt costs each file seconds, so only irscope-run's own code falls back on it, with the
# releases that StaticFormat.cpp does not fit.
add_library(irscope_standalone_fmt INTERFACE)
if(fmt_VERSION MATCHES "^9\\.")
  add_library(irscope_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/StaticFormat.cpp)
  target_include_directories(irscope_fmt SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(irscope_fmt INTERFACE)
  target_link_libraries(irscope_fmt INTERFACE fmt::fmt)
  target_link_libraries(irscope_standalone_fmt INTERFACE fmt::fmt-header-only)
endif()

find_program(IRSCOPE_LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)
execute_process(COMMAND ${IRSCOPE_LLVM_CONFIG} --includedir --libdir --version
  OUTPUT_VARIABLE llvmFacts OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" llvmFacts "${llvmFacts}")
list(POP_FRONT llvmFacts llvmHeaders llvmLibraries llvmVersion)
# A small static library that needs nothing else of LLVM. That of any release will do.
add_library(irscope_demangle INTERFACE)
target_include_directories(irscope_demangle SYSTEM INTERFACE ${llvmHeaders})
target_link_libraries(irscope_demangle INTERFACE ${llvmLibraries}/libLLVMDemangle.a)
if(IRSCOPE_BUILD_COMPILER)
  if(NOT llvmVersion MATCHES "^22\\." OR NOT EXISTS ${llvmLibraries}/libMLIR.so)
    message(FATAL_ERROR "irscope-compile needs LLVM 22 with libMLIR.so, and ${IRSCOPE_LLVM_CONFIG} "
      "gives ${llvmVersion} in ${llvmLibraries}. Name another with -DIRSCOPE_LLVM_CONFIG=PATH, or "
      "leave replay out with -DIRSCOPE_BUILD_COMPILER=OFF.")
  endif()
  add_library(irscope_mlir INTERFACE)
  target_include_directories(irscope_mlir SYSTEM INTERFACE ${llvmHeaders})
  target_link_libraries(irscope_mlir INTERFACE ${llvmLibraries}/libMLIR.so ${llvmLibraries}/libLLVM.so)
endif()

# The build needs only cuda.h from the toolkit: the driver is loaded at run time.
option(IRSCOPE_USE_CUDA "Build the cuda device where the CUDA Toolkit is installed" ON)
if(IRSCOPE_USE_CUDA)
  find_program(IRSCOPE_PTXAS ptxas HINTS ENV CUDA_ROOT ENV CUDA_HOME ENV CUDA_PATH
    PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(IRSCOPE_PTXAS)
    cmake_path(GET IRSCOPE_PTXAS PARENT_PATH cudaBin)
    find_path(IRSCOPE_CUDA_INCLUDE cuda.h HINTS ${cudaBin}/../include)
  endif()
endif()
if(IRSCOPE_USE_CUDA AND IRSCOPE_CUDA_INCLUDE)
  set(IRSCOPE_HAVE_CUDA ON)
else()
  set(IRSCOPE_HAVE_CUDA OFF)
  message(STATUS "No CUDA Toolkit: building with the cpu device alone")
endif()
