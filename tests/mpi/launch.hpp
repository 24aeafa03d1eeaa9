// Starting jobs with Open MPI's mpirun.
#pragma once

#include <algorithm>

#include "support/run.hpp"

#define W2V_NEEDS_MPI() \
  if (std::string_view(W2V_MPIRUN).empty()) W2V_SKIP("MPI was not found when this was built")

namespace w2v::test {

/// The start of a command. It works as root and with few CPUs, and a job that hangs is ended.
/// Open MPI leaks, so the leak check is off.
inline std::string mpirun(int ranks) {
  return "env ASAN_OPTIONS=detect_leaks=0 " W2V_MPIRUN
         " --allow-run-as-root --oversubscribe --bind-to none --quiet --timeout 250"
         " --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,vader -n " +
         std::to_string(ranks) + " ";
}

inline void check_one_error(const Outcome& outcome, int exit_code, const std::string& cause) {
  CAPTURE(outcome.err);
  CHECK(outcome.exit_code == exit_code);
  CHECK(std::count(outcome.err.begin(), outcome.err.end(), '\n') == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("error: ") && ContainsSubstring(cause));
}

}  // namespace w2v::test
