// What follows in a control-flow graph if the work-items of a group part at a branch.
#pragma once

#include <clang/Analysis/CFG.h>

#include <memory>
#include <vector>

namespace clang {
template <bool IsPostDom> class CFGDominatorTreeImpl;
} // namespace clang

namespace unspill {

using Blocks = std::vector<const clang::CFGBlock *>;

/// An edge on which work-items that took different paths, or left a loop at different times, meet.
struct Meeting {
  const clang::CFGBlock *from;
  const clang::CFGBlock *to;
  /// Blocks that only some of them may have run, or not equally often.
  Blocks between;
};

struct Divergence {
  /// The blocks that run before the whole group is together again.
  Blocks region;
  std::vector<Meeting> meetings;
};

class Branches {
public:
  explicit Branches(clang::CFG &graph);
  ~Branches();

  /// Holds for any graph, so for `goto` too.
  Divergence divergenceAt(const clang::CFGBlock *branch) const;

private:
  std::unique_ptr<clang::CFGDominatorTreeImpl<true>> postDominators;
};

} // namespace unspill
