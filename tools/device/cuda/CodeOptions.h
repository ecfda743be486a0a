// The options of nvcc and hipcc that decide what a program's device code is.
#pragma once

#include "unspill/Program.h"

namespace unspill::device {

/// Those of the preprocessor as `makeBuild` takes them, and each of the others as one word. Options
/// about outputs, linking and the host are left out. Of the architectures, the first is kept, as
/// -arch=sm_90 or -arch=native.
BuildOptions codeOptions(SourceLanguage language, const BuildOptions &options);

} // namespace unspill::device
