#pragma once

#include "app/inputs/sources.hpp"

namespace pairrank::app {

/// Gives each row the group and the stratum of its identity in `reading.group_table`, such as Kaldi's spk2gender.
void look_up_groups(Embeddings& data, const Reading& reading);

}  // namespace pairrank::app
