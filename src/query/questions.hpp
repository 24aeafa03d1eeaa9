// Files of analogies and of rated word pairs.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "io/source.hpp"

namespace w2v {

/// Either analogies or pairs, and at least one.
struct Questions {
  struct Analogy {
    std::array<std::string, 4> words;  ///< The first is to the second as the third to the fourth.
    std::size_t section = 0;
  };
  struct Pair {
    std::array<std::string, 2> words;
    double rating = 0;
  };

  std::vector<std::string> sections;
  std::vector<Analogy> analogies;
  std::vector<Pair> pairs;
};

/// Tells the kind from the content. A line that fits neither is an error, unless it is a comment
/// or a header, since skipping it would change the score unseen.
Questions read_questions(const Source& file);

}  // namespace w2v
