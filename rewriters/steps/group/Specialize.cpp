#include "steps/group/Specialize.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Tables.h"

#include <clang/AST/TypeLoc.h>

#include <list>
#include <llvm/ADT/SmallVectorExtras.h>

using namespace clang;

namespace unspill {
namespace {

struct Node : Variant {
  std::vector<std::pair<const CallExpr *, Node *>> calls;
  Text name;
  bool differs() const { return !bound.empty() || !extras.empty() || !mentions.empty(); }
};

/// A compiler puts the address of the kernel's local memory into a static helper that it does not
/// inline, and PoCL then gives the helper other memory.
Text attributeFor(const FunctionDecl &helper) {
  return !helper.getASTContext().getLangOpts().OpenCL || helper.isExternallyVisible() ||
                 helper.hasAttr<AlwaysInlineAttr>()
             ? ""
             : "__attribute__((always_inline)) ";
}

class Specializer {
public:
  Specializer(Edits &edits, const Specialization &how) : edits(edits), unit(edits.unit), how(how) {}
  void run();

private:
  Node &variantOf(const FunctionDecl &function, const std::set<const ParmVarDecl *> &bound);
  bool staysInPlace(const FunctionDecl &function) const;
  void editCalls(const Node &variant);
  void editParameters(const Variant &variant);
  void writeBeside(Node &variant);

  Edits &edits;
  const Unit &unit;
  const Specialization &how;
  /// Callees come before their callers.
  std::list<Node> variants;
};

Node &Specializer::variantOf(const FunctionDecl &function,
                             const std::set<const ParmVarDecl *> &bound) {
  for (Node &known : variants)
    if (known.function == &function && known.bound == bound)
      return known;

  Node variant{{&function, bound}};
  llvm::DenseMap<const Expr *, std::set<const ParmVarDecl *>> passed;
  forEach<DeclRefExpr>(function.getBody(), [&](const DeclRefExpr *name) {
    if (!how.follows(name, variant))
      return;
    variant.mentions.push_back(name);
    if (const Reach use = reachOf(unit, name); how.redeclare && use.kind == Reach::Pass &&
                                               use.parameter &&
                                               use.parameter->getType()->isPointerType())
      passed[use.whole].insert(use.parameter);
  });
  forEach<CallExpr>(function.getBody(), [&](const CallExpr *call) {
    const FunctionDecl *helper = rewritableHelper(unit, call);
    if (!helper)
      return;
    if (Node &callee = variantOf(*helper, passed.lookup(call)); callee.differs()) {
      variant.calls.emplace_back(call, &callee);
      variant.extras.insert(callee.extras.begin(), callee.extras.end());
    }
  });
  return variants.emplace_back(std::move(variant));
}

bool Specializer::staysInPlace(const FunctionDecl &function) const {
  const auto isIts = [&](const Variant &variant) { return variant.function == &function; };
  return &function == &edits.function ||
         (function.getStorageClass() == SC_Static && !runsOnHost(function) &&
          !function.getPreviousDecl() && function.getMostRecentDecl() == &function &&
          !unit.mayHaveUnseenCallers(function) && llvm::count_if(variants, isIts) == 1 &&
          llvm::all_of(callsTo(unit, function), [&](const CallSite &site) {
            return rewritableHelper(unit, site.call) && staysInPlace(*site.caller) &&
                   llvm::any_of(variants,
                                [&](const Variant &v) { return v.function == site.caller; });
          }));
}

void Specializer::editCalls(const Node &variant) {
  for (const auto &[call, callee] : variant.calls) {
    if (callee->name.str() != callee->function->getName())
      replaceToken(edits, call->getCallee()->IgnoreParenImpCasts()->getBeginLoc(), callee->name);
    if (!callee->extras.empty())
      replaceToken(edits, call->getRParenLoc(),
                   (call->getNumArgs() ? ", " : "") +
                       unspill::join(llvm::map_to_vector(callee->extras, how.argument), ", ") +
                       ")");
  }
}

void Specializer::editParameters(const Variant &variant) {
  llvm::for_each(variant.bound, how.redeclare);
  if (variant.extras.empty())
    return;
  const Text extras = unspill::join(llvm::map_to_vector(variant.extras, how.parameter), ", ");
  const FunctionTypeLoc type = variant.function->getFunctionTypeLoc();
  edits.requireWritten(type.getRParenLoc());
  const unsigned close = unit.offset(type.getRParenLoc());
  if (variant.function->param_empty())
    edits.replace({unit.offset(type.getLParenLoc()) + 1, close}, extras);
  else
    edits.insert(close, ", " + extras);
}

void Specializer::writeBeside(Node &variant) {
  const FunctionDecl &helper = *variant.function;
  const Range whole = unit.extent(helper.getSourceRange());
  const Range name = unit.extent(helper.getLocation());
  const Text rest = edits.take(Range{name.end - 1, whole.end}).duplicate();

  const auto named = [&](const std::string &newName) {
    return attributeFor(helper) + edits.copy(Range{whole.begin, name.begin}) + newName +
           rest.slice({1, rest.size()});
  };

  const std::string wanted = helper.getNameAsString() + "_" + how.suffix;
  // Another kernel may have needed the same one. Its names mean the same if only variants of the
  // helper lie between the two.
  const ArrayRef<const Decl *> all = unit.declarations();
  for (const Decl *next : llvm::make_range(llvm::find(all, &helper) + 1, all.end())) {
    const auto *twin = dyn_cast<FunctionDecl>(next);
    if (!twin || twin == &edits.function || !identifierOf(twin).starts_with(helper.getName()))
      break;
    const Range text = unit.extent(twin->getSourceRange());
    if (unit.text().str().slice(text.begin, text.end) == named(twin->getNameAsString()).str()) {
      variant.name = refer(twin);
      return;
    }
  }
  const std::string fresh = edits.freshGlobalName(wanted);
  variant.name = fresh;
  edits.insert(edits.withTrailingComment(whole).end, "\n\n" + named(fresh));
}

void Specializer::run() {
  variantOf(edits.function, {});
  for (Node &variant : variants) {
    if (!variant.differs())
      continue;
    variant.name = refer(variant.function);
    how.editBody(variant);
    editCalls(variant);
    if (variant.function != &edits.function)
      editParameters(variant);
    if (!staysInPlace(*variant.function))
      writeBeside(variant);
    else if (variant.function != &edits.function)
      edits.insert(unit.offset(variant.function->getBeginLoc()), attributeFor(*variant.function));
  }
}

} // namespace

void specializeHelpers(Edits &edits, const Specialization &specialization) {
  Specializer(edits, specialization).run();
}

void replaceToken(Edits &edits, SourceLocation token, const Text &text) {
  if (const auto range = edits.locate(token))
    edits.replace(*range, text);
}

} // namespace unspill
