// The rules that rest on what the work-items of a group have in common.
#pragma once

#include "rules/Rule.h"

namespace unspill {

void replaceGroupIndex(Site &site);
void stageTables(Site &site);
/// A kernel gets the late turn if it has a private array that may want __local memory more.
void broadcastUniformEarly(Site &site);
void broadcastUniformLate(Site &site);
void addWorkGroupSize(Site &site);

} // namespace unspill
