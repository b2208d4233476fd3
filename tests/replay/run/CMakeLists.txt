foreach(folder support ptx emulator host stand-in devices kit)
  add_subdirectory(${folder})
endforeach()
