if(NOT CLI11_FOUND OR NOT TARGET pairrank_app)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(pairrank_commands OBJECT ${sources})
pairrank_set_flags(pairrank_commands 0)
target_link_libraries(pairrank_commands PRIVATE pairrank_app_settings CLI11::CLI11)
target_compile_definitions(pairrank_commands PRIVATE PAIRRANK_VERSION="${PROJECT_VERSION}")

# The commands are not optimised, so they follow the application's objects.
add_executable(pairrank_cli $<TARGET_PROPERTY:pairrank_app,INTERFACE_SOURCES> $<TARGET_OBJECTS:pairrank_commands>)
target_link_libraries(pairrank_cli PRIVATE pairrank_app_settings)
set_target_properties(pairrank_cli PROPERTIES OUTPUT_NAME pairrank LINKER_LANGUAGE CXX)

if(PAIRRANK_INSTALL)
  # Optional, so that the headers can be installed without building anything.
  install(TARGETS pairrank_cli OPTIONAL)
endif()
