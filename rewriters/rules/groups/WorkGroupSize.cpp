// Adds reqd_work_group_size, so that the compiler can rely on the size that the user states.
//
//                                    __attribute__((reqd_work_group_size(64, 1, 1)))
//   __kernel void k(...)      =>     __kernel void k(...)
#include "rules/Rule.h"

#include "analysis/cost/Registers.h"
#include "analysis/memory/Kernel.h"
#include "steps/group/RequireGroupSize.h"

#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {

std::vector<Proposal> addWorkGroupSize(const Site &site) {
  constexpr const char *Name = "work-group-size";
  const Unit &unit = site.unit;
  const FunctionDecl &kernel = site.function;
  const GroupSize &stated = site.settings.workGroupSize;
  if (!stated || !isKernel(kernel) || !site.isEnabled(Name, kernel.getLocation()))
    return {};
  const RequiredSize required = requiredGroupSize(unit, kernel);
  if (required.size && required.size != stated)
    site.errors.push_back(
        {required.place,
         llvm::formatv("{0} requires groups of {1}, but the stated work-group size is {2}",
                       quote(&kernel), toString(*required.size), toString(*stated))});
  if (required.mostItems && *required.mostItems < itemCount(*stated))
    site.errors.push_back(
        {required.place,
         llvm::formatv("{0} allows groups of {1}, but the stated work-group size is {2}",
                       quote(&kernel), *required.mostItems, toString(*stated))});
  if (required.size || required.mostItems)
    return {};

  const Place place = unit.place(kernel.getLocation());
  Proposal proposal{{Name,
                     {place, quote(&kernel) + " does not tell the compiler that its groups are " +
                                 toString(*stated)}},
                    byRecipe([size = *stated](Transaction &transaction) {
                      return transaction.step([&](Edits &edits) {
                        return requireGroupSize(edits, edits.function, size);
                      });
                    })};
  if (const unsigned words = liveWords(unit, kernel, [](const VarDecl *) { return true; });
      words > site.settings.attributeMaxWords)
    proposal.doubt = Refusal{place, llvm::formatv("it keeps about {0} registers live, and with "
                                                  "the attribute the compiler may allow it fewer",
                                                  words)};
  return {proposal};
}

} // namespace unspill
