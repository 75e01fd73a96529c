# scoria_library(NAME FOLDER [PUBLIC ...] [PRIVATE ...]) makes a static library of the sources in FOLDER.
# A main.cc belongs to a program, and is left out.
function(scoria_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} ${ARGN})
endfunction()
