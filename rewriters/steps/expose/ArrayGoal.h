// The variables that a transaction is about, in a form that outlives re-parsing.
#pragma once

#include "analysis/loops/Unrolling.h"
#include "analysis/memory/Elements.h"
#include "source/edit/Edits.h"

namespace unspill {

class ArrayGoal {
public:
  ArrayGoal(std::string rule, UnrollLimits limits) : limits(limits), rule(std::move(rule)) {}

  void add(const Unit &unit, const clang::VarDecl *variable);
  /// For a variable that a step is about to declare, with a name that stands for `origin`.
  void add(Origin origin, llvm::StringRef name) { members.insert({origin, name.str()}); }
  /// For a variable with a fresh name and no origin.
  void addTemporary(llvm::StringRef name) { temporaries.insert(name.str()); }

  /// Drops the variables that do not stem from one of these origins.
  void keepOnly(const std::set<Origin> &origins) {
    std::erase_if(members, [&](const DeclId &member) { return !origins.contains(member.origin); });
  }

  /// With the copies that unrolling and inlining have made, and without those in fallback code.
  std::vector<const clang::VarDecl *> variablesIn(const Unit &unit,
                                                  const clang::FunctionDecl &function) const;
  std::vector<const clang::VarDecl *> variablesIn(const Edits &edits) const {
    return variablesIn(edits.unit, edits.function);
  }
  std::vector<const clang::Expr *> indicesIn(const Unit &unit,
                                             const clang::FunctionDecl &function) const;
  const Unrolling &unrollingIn(const Unit &unit, const clang::FunctionDecl &function) const {
    return unrollingOf(unit, function, indicesIn(unit, function), limits);
  }

  /// Notes that an edit of `node` rests on `facts`.
  void rely(const Unit &unit, const clang::Stmt *node, const Pins &facts);
  /// The same for an array's sizes. Refuses if no guard could test them.
  Outcome relyOnSizes(const Unit &unit, const clang::Stmt *node,
                      const clang::DeclaratorDecl *array);

  UnrollLimits limits;
  /// What the edits so far rest on, and no guard around them tests.
  Pins pins;
  /// Whether the edits so far subscript a vector, which only pickLanes makes portable.
  bool subscriptsVectors = false;
  /// The origins of the arrays for which a loop has had to be normalised.
  std::set<Origin> normalized;

private:
  std::string rule;
  std::set<std::string> temporaries;
  std::set<DeclId> members;
};

Origin originOf(const Unit &unit, const clang::VarDecl *variable);

} // namespace unspill
