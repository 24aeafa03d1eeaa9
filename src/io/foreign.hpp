// Files that w2v cannot use, and what they are.
#pragma once

#include <string_view>

#include "w2v/error.hpp"

namespace w2v {

/// A file of the wrong kind, found before any of it was used. One among many may be skipped.
class Unreadable : public Error {
 public:
  using Error::Error;
};

struct ForeignFormat {
  /// Null if `head` starts like none that is known.
  static const ForeignFormat* of(std::string_view head);

  std::string_view signature;
  std::string_view what;  ///< "a PDF document"
  bool may_hold_data;     ///< Text or vectors, which another tool can take out.
};

}  // namespace w2v
