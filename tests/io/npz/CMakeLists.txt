if(LibZip_FOUND)
  pairrank_add_tests(npz files LibZip::LibZip)
endif()
