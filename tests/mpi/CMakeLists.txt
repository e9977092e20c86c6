if(NOT MPI_FOUND)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/.cmake/mpi_test.cmake)

pairrank_add_program(test_mpi ranks_test.cpp LEVEL 0)
target_link_libraries(test_mpi PRIVATE pairrank_test_main MPI::MPI_CXX)
# Every rank must take the cases in the same order.
foreach(ranks RANGE 1 4)
  pairrank_add_mpi_test("mpi: ${ranks} ranks" ${ranks} $<TARGET_FILE:test_mpi> --order decl)
endforeach()

pairrank_add_mpi_test("mpi: a message past 2^31 bytes" 2 $<TARGET_FILE:test_mpi> [large])
if(mebibytes LESS 7000)
  set_tests_properties("mpi: a message past 2^31 bytes" PROPERTIES DISABLED ON)
endif()
