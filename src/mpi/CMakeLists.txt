# The ranks of w2v-mpi, where MPI is found. Nothing else links MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "No MPI was found: w2v-mpi will not be built")
  return()
endif()

w2v_component(mpi
  SOURCES exchange.cpp placement.cpp rank.cpp share.cpp team.cpp world.cpp
  LINK MPI::MPI_CXX)
