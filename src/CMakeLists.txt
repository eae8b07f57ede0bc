# support/ and tensor/ add to the archive of ops/, and diagnosis/ to that of oracle/.
foreach(folder ops support tensor inputs verdict oracle diagnosis worker engine report doctor cli)
  add_subdirectory(${folder})
endforeach()
