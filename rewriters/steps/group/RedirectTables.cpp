#include "steps/group/RedirectTables.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Tables.h"
#include "source/text/Style.h"
#include "steps/group/GroupCode.h"

#include <list>

using namespace clang;

namespace unspill {
namespace {

/// A function as it will be for one choice of the parameters that receive tables.
struct Variant {
  const FunctionDecl *function;
  std::set<const ParmVarDecl *> bound;
  /// The tables that it, or a helper under it, names.
  std::set<const Redirection *> named;
  std::vector<std::pair<const DeclRefExpr *, const Redirection *>> uses;
  std::vector<std::pair<const CallExpr *, Variant *>> calls;
  std::string name;

  bool differs() const { return !bound.empty() || !named.empty(); }
};

class Redirector {
public:
  Redirector(Edits &edits, ArrayRef<Redirection> tables, StringRef space,
             const llvm::StringSet<> &shared)
      : edits(edits), unit(edits.unit), tables(tables), space(space), shared(shared) {}

  void run();

private:
  Variant &variantOf(const FunctionDecl &function, const std::set<const ParmVarDecl *> &bound);
  bool staysInPlace(const FunctionDecl &function) const;
  void replaceToken(SourceLocation token, const Text &text);
  void editBody(const Variant &variant);
  void editParameters(const Variant &variant);
  void writeBeside(Variant &variant);

  Edits &edits;
  const Unit &unit;
  ArrayRef<Redirection> tables;
  StringRef space;
  const llvm::StringSet<> &shared;
  /// Callees come before their callers.
  std::list<Variant> variants;
};

Variant &Redirector::variantOf(const FunctionDecl &function,
                               const std::set<const ParmVarDecl *> &bound) {
  for (Variant &known : variants)
    if (known.function == &function && known.bound == bound)
      return known;
  Variant variant{&function, bound};
  llvm::DenseMap<const Expr *, std::set<const ParmVarDecl *>> passed;
  forEach<DeclRefExpr>(function.getBody(), [&](const DeclRefExpr *name) {
    const auto *table = llvm::find_if(
        tables, [&](const Redirection &candidate) { return candidate.table == name->getDecl(); });
    const bool isTable = table != tables.end();
    if (!isTable && !bound.contains(dyn_cast<ParmVarDecl>(name->getDecl())))
      return;
    const TableUse use = classifyTableUse(unit, name);
    if (isTable) {
      const bool keepsName = table->name == table->table->getName();
      if (space == "local" && !keepsName && !wantsLocalCopy(unit, use))
        return;
      variant.named.insert(table);
      if (!keepsName)
        variant.uses.emplace_back(name, table);
    }
    if (use.kind == TableUse::Pass)
      passed[use.whole].insert(use.parameter);
  });
  forEach<CallExpr>(function.getBody(), [&](const CallExpr *call) {
    const FunctionDecl *helper = rewritableHelper(unit, call);
    if (!helper)
      return;
    if (Variant &callee = variantOf(*helper, passed.lookup(call)); callee.differs()) {
      variant.calls.emplace_back(call, &callee);
      variant.named.insert(callee.named.begin(), callee.named.end());
    }
  });
  return variants.emplace_back(std::move(variant));
}

bool Redirector::staysInPlace(const FunctionDecl &function) const {
  const auto isIts = [&](const Variant &variant) { return variant.function == &function; };
  return &function == &edits.function ||
         (function.getStorageClass() == SC_Static && !function.getPreviousDecl() &&
          function.getMostRecentDecl() == &function && !shared.contains(function.getName()) &&
          llvm::count_if(variants, isIts) == 1 &&
          llvm::all_of(callsTo(function), [&](const CallSite &site) {
            return rewritableHelper(unit, site.call) && staysInPlace(*site.caller) &&
                   llvm::any_of(variants,
                                [&](const Variant &v) { return v.function == site.caller; });
          }));
}

void Redirector::replaceToken(SourceLocation token, const Text &text) {
  if (const auto range = edits.locate(token))
    edits.replace(*range, text);
}

void Redirector::editBody(const Variant &variant) {
  for (const auto &[name, table] : variant.uses)
    replaceToken(name->getLocation(), table->name);
  for (const auto &[call, callee] : variant.calls) {
    if (callee->name != callee->function->getName())
      replaceToken(call->getCallee()->IgnoreParenImpCasts()->getBeginLoc(), callee->name);
    std::vector<Text> extra;
    extra.reserve(callee->named.size());
    for (const Redirection *table : callee->named)
      extra.emplace_back(table->name);
    if (!extra.empty())
      replaceToken(call->getRParenLoc(),
                   (call->getNumArgs() ? ", " : "") + join(extra, ", ") + ")");
  }
}

void Redirector::editParameters(const Variant &variant) {
  for (const ParmVarDecl *parameter : variant.bound) {
    edits.requireWritten(parameter->getLocation());
    setAddressSpace(edits,
                    {unit.offset(parameter->getBeginLoc()), unit.offset(parameter->getLocation())},
                    space);
  }
  std::vector<Text> extra;
  for (const Redirection *table : variant.named) {
    const Text rows = dimensionsOf(table->table, 1);
    const Text type = typeNameOf(unit.ast().getBaseElementType(table->table->getType()));
    extra.push_back(unit.style().keyword(space) + " " +
                    (rows.empty() ? "const " + type + " *" + table->name
                                  : type + " (*" + table->name + ")" + rows));
  }
  if (extra.empty())
    return;
  const FunctionTypeLoc type = variant.function->getFunctionTypeLoc();
  edits.requireWritten(type.getRParenLoc());
  const unsigned close = unit.offset(type.getRParenLoc());
  if (variant.function->param_empty())
    edits.replace({unit.offset(type.getLParenLoc()) + 1, close}, join(extra, ", "));
  else
    edits.insert(close, ", " + join(extra, ", "));
}

void Redirector::writeBeside(Variant &variant) {
  const FunctionDecl &helper = *variant.function;
  const Range whole = unit.extent(helper.getSourceRange());
  const Range name = unit.extent(helper.getLocation());
  const Text rest = edits.take(Range{name.end - 1, whole.end}).duplicate();
  const bool addsStatic = helper.getStorageClass() == SC_None &&
                          unit.ast().getLangOpts().getOpenCLCompatibleVersion() >= 120;
  const auto named = [&](const std::string &newName) {
    return (addsStatic ? "static " : "") + edits.copy(Range{whole.begin, name.begin}) + newName +
           rest.slice({1, rest.size()});
  };

  // Another kernel may have needed the same one.
  variant.name =
      helper.getNameAsString() + "_" + (space == "local" ? "local" : tables.front().name);
  const size_t twin = unit.text().str().find(named(variant.name).str(), whole.end);
  if (twin != StringRef::npos && twin < unit.offset(edits.function.getBeginLoc()) &&
      unit.trace().timesExpanded({static_cast<unsigned>(twin), static_cast<unsigned>(twin) + 1}) &&
      llvm::all_of(
          unit.declarations(),
          [&](const Decl *between) {
            const unsigned at = unit.offset(between->getBeginLoc());
            const auto *function = dyn_cast<FunctionDecl>(between);
            return at < whole.end || at >= twin ||
                   (function && function->getName().starts_with(helper.getName()));
          }))
    return;
  variant.name = edits.freshName(variant.name);
  edits.insert(edits.withTrailingComment(whole).end, "\n\n" + named(variant.name));
}

void Redirector::run() {
  variantOf(edits.function, {});
  for (Variant &variant : variants) {
    if (!variant.differs())
      continue;
    variant.name = variant.function->getName();
    editBody(variant);
    if (variant.function != &edits.function)
      editParameters(variant);
    if (!staysInPlace(*variant.function))
      writeBeside(variant);
  }
}

} // namespace

llvm::StringSet<> helpersSharedWithOthers(const Unit &unit, const FunctionDecl &function) {
  const auto reached = functionsReachedBy(function);
  const auto isOutside = [&](const CallSite &site) {
    return !llvm::is_contained(reached, site.caller);
  };
  llvm::StringSet<> shared;
  for (const FunctionDecl *helper : reached)
    if (unit.isInText(helper->getLocation()) &&
        (unit.isShared() || llvm::any_of(callsTo(*helper), isOutside) ||
         findHiddenCall(unit, *helper)))
      shared.insert(helper->getName());
  return shared;
}

void redirectTables(Edits &edits, ArrayRef<Redirection> tables, StringRef space,
                    const llvm::StringSet<> &sharedHelpers) {
  Redirector(edits, tables, space, sharedHelpers).run();
}

void setAddressSpace(Edits &edits, Range specifiers, StringRef space) {
  const Unit &unit = edits.unit;
  const StringRef source = unit.text().str();
  Text result = unit.style().keyword(space) + (space == "constant" ? " " : " const ");
  unsigned done = specifiers.begin;
  for (const ExpandedToken &token : unit.trace().tokensIn(specifiers)) {
    if (token.kind == tok::star || token.kind == tok::l_brace)
      break;
    if (token.kind != tok::kw___constant && token.kind != tok::kw___private &&
        token.kind != tok::kw___generic && token.kind != tok::kw_const)
      continue;
    // A macro that is only this keyword goes with it.
    const Range written = unit.extent(token.location);
    if (unit.trace().tokensIn(written).size() > 1)
      return edits.requireWritten(token.location);
    result.append(unit.text(), {done, written.begin});
    done = std::min<unsigned>(specifiers.end, source.find_first_not_of(" \t", written.end));
  }
  edits.replace(specifiers, result.append(unit.text(), {done, specifiers.end}));
}

Text dimensionsOf(const VarDecl *array, unsigned first) {
  Text text;
  const ASTContext &ast = array->getASTContext();
  unsigned index = 0;
  for (const auto *type = ast.getAsConstantArrayType(array->getType()); type;
       type = ast.getAsConstantArrayType(type->getElementType()))
    if (index++ >= first)
      text += "[" + std::to_string(type->getZExtSize()) + "]";
  return text;
}

} // namespace unspill
