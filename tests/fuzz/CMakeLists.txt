option(PAIRRANK_BUILD_FUZZERS "Build the libFuzzer targets; needs Clang and nlohmann-json" OFF)
if(NOT PAIRRANK_BUILD_FUZZERS)
  return()
endif()
set(PAIRRANK_FUZZ_SECONDS 180 CACHE STRING "How long each fuzz_* target runs")

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
pairrank_add_program(pairrank_fuzzer readers_fuzzer.cpp LEVEL 1 ALONE
                     FLAGS ${sanitizers} -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS)
target_include_directories(pairrank_fuzzer PRIVATE ..)
target_link_options(pairrank_fuzzer PRIVATE ${sanitizers})
target_link_libraries(pairrank_fuzzer PRIVATE nlohmann_json::nlohmann_json)

set(readers tables npy scores archives protocols models checkpoints)
if(LibZip_FOUND)
  target_link_libraries(pairrank_fuzzer PRIVATE LibZip::LibZip)
  target_compile_definitions(pairrank_fuzzer PRIVATE PAIRRANK_WITH_ZIP)
  list(APPEND readers npz)
endif()

foreach(reader IN LISTS readers)
  add_custom_target(fuzz_${reader} USES_TERMINAL
    COMMAND ${CMAKE_COMMAND} -E make_directory corpus/${reader}
    COMMAND pairrank_fuzzer --reader=${reader} -max_total_time=${PAIRRANK_FUZZ_SECONDS} -max_len=4096 -timeout=10
            -malloc_limit_mb=256 corpus/${reader} ${PROJECT_SOURCE_DIR}/tests/io/samples/${reader})
endforeach()
