// The libFuzzer entry point. The variable UNSPILL_READER names the reader.
#include "fuzz/Readers.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  static const char *name = std::getenv("UNSPILL_READER");
  unspill::test::readers().at(name ? name : "rules")({data, size});
  return 0;
}
