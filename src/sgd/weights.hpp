// The two tables, in host memory.
#pragma once

#include "base/buffer.hpp"
#include "kernels/common/views.hpp"
#include "w2v/model.hpp"

namespace w2v {

/// Starts as zeros.
class Table {
 public:
  Table(std::size_t rows, std::uint32_t dim)
      : rows_(rows), dim_(dim), stride_(row_stride(dim)), floats_(rows * stride_) {}

  std::size_t rows() const { return rows_; }
  /// Every float, padding included.
  std::span<float> floats() { return floats_.span().first(rows_ * stride_); }
  std::span<float> row(std::size_t r) { return floats().subspan(r * stride_, dim_); }
  MatrixView view() const { return {floats_.data(), rows_, dim_, stride_}; }
  RacyTable racy() { return {floats_.data(), stride_}; }

  /// Closes the gaps between rows, in place. No kernel can use the table afterwards.
  void pack();

 private:
  std::size_t rows_;
  std::uint32_t dim_;
  std::uint32_t stride_;
  Buffer<float> floats_;
};

struct TableShapes {
  std::uint32_t input_rows;
  std::uint32_t output_rows;
  std::uint32_t dim;
};

struct Weights {
  explicit Weights(TableShapes shapes)
      : input(shapes.input_rows, shapes.dim), output(shapes.output_rows, shapes.dim) {}

  /// Makes the input rows uniform in +-1/dim, and touches the output rows, which stay zero.
  void randomize(std::uint64_t seed, unsigned threads);
  /// The length of the longest row of either table. Infinite if any number is not finite.
  double largest_norm() const;

  Table input;
  Table output;
};

}  // namespace w2v
