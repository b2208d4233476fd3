set(folders support ptx emulator host)
# These run the programs.
if(IRSCOPE_BUILD_COMPILER AND NOT IRSCOPE_SANITIZE)
  list(APPEND folders stand-in devices kit)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
