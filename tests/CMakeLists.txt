find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

foreach(folder support core parser replay/bundle replay/run replay/compile replay/driver ui app)
  add_subdirectory(${folder})
endforeach()
