#define PAIRRANK_INSTANCE template
#include "shared_instances.hpp"
