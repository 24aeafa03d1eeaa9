// The linker sends the library's writes, syncs, links and renames through here.
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "support/run.hpp"

namespace {

std::atomic<int> calls_until_failure = 0;
std::atomic<bool> disk_stays_full = false;
std::atomic<bool> has_failed = false;

bool fails_now() {
  if (--calls_until_failure != 0 && !(has_failed && disk_stays_full)) return false;
  has_failed = true;
  errno = ENOSPC;
  return true;
}

}  // namespace

extern "C" {
ssize_t __real_write(int, const void*, size_t);
int __real_fsync(int);
int __real_rename(const char*, const char*);
int __real_linkat(int, const char*, int, const char*, int);

ssize_t __wrap_write(int fd, const void* bytes, size_t size) {
  return fails_now() ? -1 : __real_write(fd, bytes, std::min<size_t>(size, 6000));  // short writes
}
int __wrap_fsync(int fd) {
  return fails_now() ? -1 : __real_fsync(fd);
}
int __wrap_rename(const char* from, const char* to) {
  return fails_now() ? -1 : __real_rename(from, to);
}
int __wrap_linkat(int from_dir, const char* from, int to_dir, const char* to, int flags) {
  return fails_now() ? -1 : __real_linkat(from_dir, from, to_dir, to, flags);
}
}

namespace w2v::test {

TEST_CASE("whichever write, sync or rename fails, earlier files stay whole") {
  Run run({.tokens = 4000});
  run.options.seed = 5;
  run.train();
  const std::string old_output = read_file(run.options.output);
  run.options.seed = 6;
  run.train();
  const std::string new_output = read_file(run.options.output);
  CHECK_THROWS_AS(run.train(0.25), Stopped);
  const std::string old_checkpoint = read_file(run.checkpoint());

  run.options.resume = true;
  const double stop_at = GENERATE(0.5, 2.0);  // it saves a checkpoint, or the output
  const bool stays_full = GENERATE(false, true);
  int failures = 0;
  for (int n = 1;; ++n, ++failures) {
    CAPTURE(n, stop_at, stays_full);
    run.dir.write(run.options.output, old_output);
    run.dir.write(run.checkpoint(), old_checkpoint);
    std::string outcome;
    calls_until_failure = n;
    disk_stays_full = stays_full;
    try {
      run.train(stop_at);
    } catch (const Error& error) {
      outcome = error.what();
    }
    calls_until_failure = 0;
    if (!has_failed.exchange(false)) break;

    CHECK_THAT(outcome, ContainsSubstring("model.w2v") && ContainsSubstring("No space left"));
    // Only the sync of the folder comes after the rename.
    const bool renamed = outcome.find("sync the folder") != std::string::npos;
    CHECK((read_file(run.options.output) == (renamed && stop_at > 1 ? new_output : old_output)));
    CHECK(run.dir.names() ==
          std::vector<std::string>{"corpus.txt", "model.w2v", "model.w2v.checkpoint"});
    run.train();
    CHECK((read_file(run.options.output) == new_output));
  }
  CHECK(failures >= 5);
}

}  // namespace w2v::test
