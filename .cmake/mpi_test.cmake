# Adds a test that runs the remaining arguments on `ranks` MPI ranks. A hang fails it.
function(pairrank_add_mpi_test name ranks)
  add_test(NAME "${name}" COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} ${ARGN})
  # Open MPI otherwise refuses root, as in a container, and more ranks than cores.
  set(settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
               OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1)
  set_tests_properties("${name}" PROPERTIES ENVIRONMENT "${settings}" PROCESSORS ${ranks} TIMEOUT 300)
endfunction()
