#pragma once
// Users' names and paths stay text, wherever they are shown.

#include <string>
#include <string_view>

namespace pairrank::app {

/// With a space for each character that would steer a terminal, or that XML forbids.
std::string without_controls(std::string_view text);

/// Text that stays text in HTML and SVG, between tags and in attributes.
std::string escaped_markup(std::string_view text);

}  // namespace pairrank::app
