// t-SNE (van der Maaten and Hinton, 2008) by cosine distance.
#pragma once

#include <cstdint>
#include <vector>

#include "w2v/model.hpp"

namespace w2v {

struct Point {
  float x = 0;
  float y = 0;
};

/// A place in the plane for each row, near those of similar rows. Time grows with the square of
/// the number of rows.
std::vector<Point> tsne(MatrixView vectors, std::uint64_t seed);

}  // namespace w2v
