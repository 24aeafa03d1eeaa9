// The one exemption from ThreadSanitizer.
#pragma once

#ifdef __SANITIZE_THREAD__
extern "C" {
void AnnotateIgnoreWritesBegin(const char* file, int line);  // and reads
void AnnotateIgnoreWritesEnd(const char* file, int line);
}
#endif

namespace w2v {

/// Calls `work`, which uses a RacyTable while other threads do, out of the sanitizer's sight.
template <class Work>
void with_deliberate_races(Work work) noexcept {
#ifdef __SANITIZE_THREAD__
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  work();
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
#else
  work();
#endif
}

}  // namespace w2v
