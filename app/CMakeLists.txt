foreach(program IN LISTS programs)
  add_subdirectory(${program})
endforeach()
add_custom_target(programs DEPENDS ${programs})
