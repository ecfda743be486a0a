#pragma once

namespace unspill {

class Site;

void applyCustomRules(Site &site);

} // namespace unspill
