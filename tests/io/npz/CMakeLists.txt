if(LibZip_FOUND)
  pairrank_add_tests(npz 0 LibZip::LibZip)
endif()
