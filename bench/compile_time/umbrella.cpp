// What it costs to include everything and call nothing.

#include <pairrank/pairrank.hpp>

int main() {}
