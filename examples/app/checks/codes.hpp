#pragma once

#include <pairrank/io/embedding_data.hpp>

namespace pairrank::app {

/// For the Hamming distance. As bytes, -1 and 1 would differ in seven bits, so rows of signs become rows of 0 and 1.
void read_signs_as_bits(Embeddings& data);

}  // namespace pairrank::app
