#include "analysis/uniformity/Branches.h"

#include <clang/Analysis/Analyses/Dominators.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallBitVector.h>

using namespace clang;

namespace unspill {
namespace {

using BlockSet = llvm::SetVector<const CFGBlock *, Blocks>;

/// The blocks that `enters` accepts and that paths of such blocks lead to from `first`.
template <class First, class Enters>
BlockSet flood(const First &first, bool forwards, const Enters &enters) {
  BlockSet found;
  const auto add = [&](const auto &blocks) {
    for (const CFGBlock *block : blocks)
      if (block && enters(block))
        found.insert(block);
  };
  add(first);
  for (size_t next = 0; next < found.size(); ++next) // NOLINT(modernize-loop-convert): it grows.
    add(forwards ? found[next]->succs() : found[next]->preds());
  return found;
}

} // namespace

Branches::Branches(CFG &graph) : postDominators(std::make_unique<CFGPostDomTree>(&graph)) {}

Branches::~Branches() = default;

Divergence Branches::divergenceAt(const CFGBlock *branch) const {
  const auto *node = postDominators->getBase().getNode(branch);
  const CFGBlock *end = node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
  const BlockSet region =
      flood(branch->succs(), true, [&](const CFGBlock *block) { return block != end; });
  const BlockSet cycle =
      flood(branch->preds(), false, [&](const CFGBlock *block) { return region.contains(block); });

  // Which of the branch's arms lead to each block before the branch is taken again.
  llvm::DenseMap<const CFGBlock *, llvm::SmallBitVector> arms;
  const auto isOnTheWay = [&](const CFGBlock *block) { return block != end && block != branch; };
  for (const auto &[index, arm] : llvm::enumerate(branch->succs()))
    for (const CFGBlock *block : flood(Blocks{arm}, true, isOnTheWay))
      arms.try_emplace(block, branch->succ_size()).first->second.set(index);

  llvm::SmallBitVector returning(branch->succ_size());
  for (const CFGBlock *block : branch->preds())
    returning |= arms.lookup(block);

  Divergence result{{region.begin(), region.end()}, {}};
  BlockSet sources = region;
  sources.insert(branch);
  for (const CFGBlock *from : sources)
    for (const CFGBlock *to : from->succs()) {
      if (!to || to->succ_empty())
        continue;
      const bool leavesLoop = cycle.contains(from) && !cycle.contains(to);
      const bool merges = from == branch ? arms.lookup(to).count() > 1
                          : to == branch ? to->pred_size() > 1 && returning.count() > 1
                                         : arms.lookup(from) != arms.lookup(to);
      if (to == end || leavesLoop)
        result.meetings.push_back({from, to, result.region});
      else if (merges)
        result.meetings.push_back({from, to, flood(to->preds(), false, [&](const CFGBlock *block) {
                                               return arms.contains(block);
                                             }).takeVector()});
    }
  return result;
}

} // namespace unspill
