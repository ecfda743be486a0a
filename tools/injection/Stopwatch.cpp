#include "injection/Stopwatch.h"

#include "injection/Cuda.h"
#include "recorder/Journal.h"

#include <unistd.h>

#include <cstdlib>
#include <map>

namespace unspill::injection {
namespace {

constexpr std::size_t bufferBytes = std::size_t{4} << 20;

void lendBuffer(std::uint8_t **buffer, std::size_t *size, std::size_t *records) {
  *buffer = static_cast<std::uint8_t *>(std::calloc(bufferBytes, 1));
  *size = *buffer ? bufferBytes : 0;
  *records = 0;
}

void takeBuffer(Handle, std::uint32_t, std::uint8_t *buffer, std::size_t, std::size_t used) {
  std::map<std::string, device::Tally> tallies;
  for (KernelRecord *record = nullptr;
       cupti().cuptiActivityGetNextRecord(buffer, used, &record) == 0;) {
    // A kernel that has not ended has no times.
    if (record->kind != kernelActivity || !record->symbol || record->end <= record->start)
      continue;
    device::Tally &tally = tallies.try_emplace(record->symbol, record->symbol).first->second;
    ++tally.launches;
    tally.nanoseconds += record->end - record->start;
  }
  std::free(buffer);
  device::Trace piece;
  for (const auto &[symbol, tally] : tallies)
    piece.tallies.push_back(tally);
  device::Journal::get()->append(piece);
}

} // namespace

void startStopwatch() {
  checkCupti(cupti().cuptiActivityRegisterCallbacks(lendBuffer, takeBuffer));
  checkCupti(cupti().cuptiActivityEnable(kernelActivity));
  static const pid_t owner = getpid();
  std::atexit([] {
    // A forked child has the records, but not CUPTI's threads.
    if (getpid() == owner)
      cupti().cuptiActivityFlushAll(forcedFlush);
  });
}

} // namespace unspill::injection
