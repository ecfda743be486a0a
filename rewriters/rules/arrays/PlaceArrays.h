// Chooses a home for each private array of a function, and has the rule for that home carry it out.
#pragma once

namespace unspill {

class Site;

void placeArrays(Site &site);

} // namespace unspill
