foreach(folder support ptx emulator host stand-in devices kit speed)
  add_subdirectory(${folder})
endforeach()
