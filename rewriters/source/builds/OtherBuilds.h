// Lists the builds in which a function could mean something else than it does in this one.
#pragma once

#include "source/parse/Directives.h"
#include "source/parse/Parser.h"

namespace unspill {

struct OtherBuild {
  Build build;
  /// How it differs, as in "with -DFAST".
  std::string title;
  /// Whether the user listed it. Any other that does not compile is taken not to exist.
  bool isListed = false;
  /// Whether it differs in how literals and the like are typed, which a user's own rule may change.
  bool isDialect = false;
};

/// Code in the text that this build skips, and that the function depends on.
struct InactiveArm {
  Range range;
  /// A build that takes it whatever its tests say.
  OtherBuild forced;
  /// Whether build options could lead there. If not, it is switched off in the source.
  bool isReachable = false;
};

struct OtherBuilds {
  std::vector<OtherBuild> builds;
  std::vector<InactiveArm> arms;
};

/// `unit` is a parse under `home`, and `added` are further names that the function is about to use.
/// Refuses if the builds cannot be listed, or are too many.
Outcome findOtherBuilds(const Unit &unit, const clang::FunctionDecl &function,
                        llvm::ArrayRef<Word> added, const Build &home, const Program &program,
                        const Frontend &frontend, OtherBuilds &found);

/// Refuses if the function depends on an option that the tree cannot show as opaque.
Outcome checkOptionsAreModelled(const Unit &unit, const clang::FunctionDecl &function);

inline constexpr const char *ListBuildsCure =
    "if the builds that unspill is given are the only ones, say so with all-builds-listed";

} // namespace unspill
