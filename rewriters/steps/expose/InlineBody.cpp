#include "steps/expose/InlineBody.h"

#include "analysis/memory/Effects.h"
#include "source/edit/Copy.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"

using namespace clang;

namespace unspill {
namespace {

class Inliner {
public:
  Inliner(Edits &edits, const CallExpr *call, const std::string &result)
      : edits(edits), unit(edits.unit), call(call), helper(*definitionCalledBy(call)),
        body(cast<CompoundStmt>(helper.getBody())), result(result),
        copy(unit, helper, unit.text().origin(unit.offset(call->getBeginLoc()))),
        buffer(copy.file()) {}

  Outcome run(Text &code);

private:
  Outcome bind(const ParmVarDecl *parameter, const Expr *argument, std::vector<Text> &bindings);
  Outcome rename(const NamedDecl *decl, const Text &name);
  Outcome lowerReturns(std::string &label, bool &breaks);
  bool collides(const NamedDecl *decl) const {
    return localNamed(unit, edits.function, decl->getName(), call) || decl->getName() == result;
  }

  Edits &edits;
  const Unit &unit;

  const CallExpr *call;
  const FunctionDecl &helper;
  const CompoundStmt *body;
  const std::string &result;
  Copy copy;
  StringRef buffer;
};

Outcome Inliner::rename(const NamedDecl *decl, const Text &name) {

  SmallVector<SourceLocation> places{decl->getLocation()};
  forEach(body, [&](const Stmt *node) {
    if (const auto *use = dyn_cast<DeclRefExpr>(node); use && use->getDecl() == decl)
      places.push_back(use->getLocation());
    else if (const auto *jump = dyn_cast<GotoStmt>(node); jump && jump->getLabel() == decl)
      places.push_back(jump->getLabelLoc());
  });
  for (const SourceLocation place : places) {
    const auto range = copy.tokenAt(place);
    if (!range && decl->getName() == name.str())
      continue;
    if (!range)
      return Refusal{unit.place(place),
                     "a macro names " + quote(decl) + " of " + quote(&helper) +
                         ", which would have to be renamed",
                     "give it a name that the caller does not use"};
    copy.replace(*range,
                 Text::standingFor(name.str(), copy.text(*range).origin(0)).meaning(name.mark(0)));
  }
  return std::nullopt;
}

Outcome Inliner::bind(const ParmVarDecl *parameter, const Expr *argument,
                      std::vector<Text> &bindings) {
  const VarDecl *passed = variableNamedBy(argument);
  const QualType type = parameter->getType();
  const bool keepsValue = isPlain(unit, parameter) && writesIn(unit, parameter, body).empty();
  const bool isSame =
      passed && unit.ast().hasSameUnqualifiedType(passed->getType(), type) &&
      !type->isRecordType() && !hasGenericType(unit, parameter) && !hasGenericType(unit, passed) &&
      // A macro of the helper that names the parameter would come to mean the argument unannounced.
      llvm::all_of(unit.uses(parameter),
                   [&](const DeclRefExpr *use) { return copy.tokenAt(use->getLocation()); });
  if (keepsValue && isSame && (isPlain(unit, passed) || languageOf(unit).isHandle(type)) &&
      writesIn(unit, passed, call).empty() &&
      (isPrivate(passed) || !findNode<DeclStmt>(body, [&](const DeclStmt *statement) {
         return llvm::any_of(statement->decls(), [&](const Decl *decl) {
           return isa<VarDecl>(decl) && cast<VarDecl>(decl)->getName() == passed->getName();
         });
       })))
    return rename(parameter, refer(passed));
  if (unit.uses(parameter).empty() && isPure(unit, argument))
    return std::nullopt;

  // Arguments see the caller's names, file-scope ones too.
  const bool isNeeded =
      collides(parameter) || findNode<DeclRefExpr>(call, [&](const DeclRefExpr *use) {
        return use->getDecl()->getDeclName() == parameter->getDeclName();
      });
  const Text name = isNeeded ? edits.freshName(parameter->getName()) : refer(parameter);
  if (auto refusal = rename(parameter, name))
    return refusal;
  Text declared;
  const auto written = copy.tokenAt(parameter->getLocation());
  if (!written || !unit.isWritten(parameter->getLocation()))
    return Refusal{unit.place(parameter->getLocation()),
                   "a macro declares the parameters of " + quote(&helper)};
  const Range whole = unit.extent(parameter->getSourceRange());
  const auto array = parameter->getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>();
  if (!parameter->getOriginalType()->isArrayType()) {
    declared = copy.text(whole);
  } else if (array) {
    const Text rest = copy.text({unit.extent(array.getRBracketLoc()).end, whole.end});
    declared = copy.text({whole.begin, written->begin}) +
               (rest.empty() ? "*" + name : "(*" + name + ")") + rest;
  } else if (const Text element = elementTypeOf(unit, parameter);
             !element.empty() && !type->getPointeeType()->isArrayType()) {
    declared = (type->getPointeeType().isConstQualified() ? "const " : "") + element + " *" + name;
  } else {
    return Refusal{unit.place(parameter->getLocation()),
                   "the type of " + quote(parameter) + " cannot be spelled"};
  }
  bindings.push_back(declared + " = " + edits.take(argument).argument() + ";");
  return std::nullopt;
}

Outcome Inliner::lowerReturns(std::string &label, bool &breaks) {
  SmallVector<const ReturnStmt *> returns;
  forEach<ReturnStmt>(body, [&](const ReturnStmt *exit) { returns.push_back(exit); });
  const auto isLast = [&](const Stmt *node) {
    for (const Stmt *parent; (parent = unit.parent(node)); node = parent)
      if (const auto *block = dyn_cast<CompoundStmt>(parent);
          block ? block->body_back() != node : !isa<IfStmt>(parent))
        return false;
    return true;
  };
  const auto isNested = [&](const Stmt *node) {
    while (node && !isLoop(node) && !isa<SwitchStmt>(node))
      node = unit.parent(node);
    return node != nullptr;
  };
  if (llvm::any_of(returns, isNested))
    label = edits.freshName(helper.getNameAsString() + "_done");
  for (const ReturnStmt *exit : returns) {
    const std::optional<Range> semicolon = copy.semicolonOf(exit);
    if (!unit.isWritten(exit->getReturnLoc()) || !semicolon)
      return Refusal{unit.place(exit), "a macro returns from " + quote(&helper)};
    const Range keyword = *copy.tokenAt(exit->getReturnLoc());
    const Range end = *semicolon;
    const Expr *value = exit->getRetValue();
    std::vector<Text> statements;
    if (value && (!result.empty() || !isPure(unit, value))) {
      const Expression returned{
          dedent(trim(copy.text({keyword.end, end.begin})), indentationAt(buffer, keyword.begin)),
          precedenceOf(value)};
      statements.push_back((result.empty() ? returned.text : result + " = " + returned.argument()) +
                           ";");
    }
    if (!isLast(exit)) {
      statements.emplace_back(label.empty() ? "break;" : "goto " + label + ";");
      breaks |= label.empty();
    }
    Text code = lines(statements);
    Range whole{keyword.begin, end.end};
    const Stmt *parent = unit.parent(exit);
    if (statements.size() != 1 && isa<IfStmt>(parent)) {
      const StringRef before = buffer.take_front(whole.begin).rtrim();
      const bool followsHeader = !before.substr(before.rfind('\n') + 1).contains("//");
      whole.begin = followsHeader ? before.size() : whole.begin;
      code = followsHeader ? unit.style().bracesAfterHeader(code) : unit.style().block({}, code);
    } else if (statements.size() != 1 && !isa<CompoundStmt>(parent)) {
      code = unit.style().block({}, code);
    }
    copy.replace(whole, indent(code, indentationAt(buffer, whole.begin)));
  }
  return std::nullopt;
}

Outcome Inliner::run(Text &code) {

  std::vector<Text> parts;
  for (unsigned i = 0; i < helper.getNumParams(); ++i)
    if (auto refusal = bind(helper.getParamDecl(i), call->getArg(i), parts))
      return refusal;
  SmallVector<const NamedDecl *> clashes;
  forEachVariable(body, [&](const VarDecl *variable) {
    if (collides(variable))
      clashes.push_back(variable);
  });
  forEach<LabelStmt>(body, [&](const LabelStmt *label) { clashes.push_back(label->getDecl()); });
  for (const NamedDecl *decl : clashes)
    if (auto refusal = rename(decl, edits.freshName(decl->getName())))
      return refusal;
  std::string label;
  bool breaks = false;
  if (auto refusal = lowerReturns(label, breaks))
    return refusal;

  const Stmt *first = body->body_empty() ? body : body->body_front()->stripLabelLikeStatements();
  const Text statements =
      copy.text({unit.offset(body->getLBracLoc()) + 1, unit.offset(body->getRBracLoc())});
  parts.push_back(
      trim(dedent(statements, indentationAt(buffer, unit.offset(first->getBeginLoc())))));
  code = lines({"// " + helper.getNameAsString() + "(), inlined",
                breaks ? unit.style().once(lines(parts)) : unit.style().block({}, lines(parts)),
                label.empty() ? "" : label + ":;"});
  return std::nullopt;
}

} // namespace

Outcome inlineBody(Edits &edits, const CallExpr *call, const std::string &result, Text &code) {
  // A fresh name must not be one that the helper uses already.
  edits.reserveNamesOf(*definitionCalledBy(call));
  return Inliner(edits, call, result).run(code);
}

} // namespace unspill
