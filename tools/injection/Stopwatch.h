// Times every kernel by the device's own clock, through CUPTI's activity records.
#pragma once

namespace unspill::injection {

/// From now on, tallies go to the journal as the records come. Throws if CUPTI refuses.
void startStopwatch();

} // namespace unspill::injection
