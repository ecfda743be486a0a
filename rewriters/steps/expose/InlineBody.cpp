#include "steps/expose/InlineBody.h"

#include "analysis/memory/Variables.h"
#include "source/builds/Macros.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"

using namespace clang;

namespace unspill {
namespace {

/// Edits a copy of the helper, which may be in an included file and so out of the reach of Edits.
class Inliner {
public:
  Inliner(Edits &edits, const CallExpr *call, const std::string &result)
      : edits(edits), unit(edits.unit), sources(unit.sources()), call(call),
        helper(*definitionCalledBy(call)), body(cast<CompoundStmt>(helper.getBody())),
        result(result), file(sources.getFileID(body->getLBracLoc())),
        buffer(sources.getBufferData(file)) {}

  Outcome run(Text &code);

private:
  Outcome checkSameMeaning() const;
  Outcome bind(const ParmVarDecl *parameter, const Expr *argument, std::vector<Text> &bindings);
  Outcome rename(const NamedDecl *decl, const std::string &name);
  Outcome lowerReturns(std::string &label, bool &breaks);
  bool collides(const NamedDecl *decl) const {
    return localNamed(unit, edits.function, decl->getName(), call) || decl->getName() == result;
  }
  std::optional<Range> tokenAt(SourceLocation location) const;
  Text text(Range range) const;

  Edits &edits;
  const Unit &unit;
  const SourceManager &sources;
  const CallExpr *call;
  const FunctionDecl &helper;
  const CompoundStmt *body;
  const std::string &result;
  FileID file;
  StringRef buffer;
  std::map<Range, Text> changes;
};

/// Where a token is written, if that is in the helper's own text.
std::optional<Range> Inliner::tokenAt(SourceLocation location) const {
  const SourceLocation spelled = sources.getSpellingLoc(location);
  const auto [in, offset] = sources.getDecomposedLoc(spelled);
  if (in != file || offset < unit.offset(helper.getBeginLoc()) ||
      offset > unit.offset(body->getRBracLoc()))
    return std::nullopt;
  return Range{offset,
               offset + Lexer::MeasureTokenLength(spelled, sources, unit.ast().getLangOpts())};
}

Text Inliner::text(Range range) const {
  const auto plain = [&](Range part) {
    if (file == sources.getMainFileID())
      return unit.text().slice(part).duplicate();
    std::string bytes = buffer.slice(part.begin, part.end).str();
    std::erase(bytes, '\r');
    return Text::standingFor(bytes, unit.text().origin(unit.offset(call->getBeginLoc())));
  };
  Text whole;
  for (const auto &[where, replacement] : changes)
    if (range.contains(where)) {
      whole += plain({range.begin, where.begin}) + replacement;
      range.begin = where.end;
    }
  return whole + plain(range);
}

Outcome Inliner::checkSameMeaning() const {
  Lexer lexer(SourceLocation(), unit.ast().getLangOpts(), buffer.begin(),
              buffer.begin() + unit.offset(helper.getLocation()), buffer.end());
  llvm::StringSet<> own;
  llvm::for_each(helper.parameters(), [&](const ParmVarDecl *p) { own.insert(p->getName()); });
  forEachVariable(body, [&](const VarDecl *variable) { own.insert(variable->getName()); });
  const auto refuse = [&](StringRef word) {
    return Refusal{unit.place(call),
                   "'" + word.str() + "' means something else here than in " + quote(&helper),
                   "rename one of the two"};
  };
  for (Token token; !lexer.LexFromRawLexer(token) &&
                    lexer.getCurrentBufferOffset() <= unit.offset(body->getRBracLoc());) {
    if (token.isNot(tok::raw_identifier))
      continue;
    const StringRef word = token.getRawIdentifier();
    const IdentifierInfo *name = &unit.ast().Idents.get(word);
    if (unit.macros().definitionAt(name, body->getLBracLoc()) !=
            unit.macros().definitionAt(name, call->getBeginLoc()) ||
        (unit.isTypeName(word) && !own.contains(word) &&
         localNamed(unit, edits.function, word, call)))
      return refuse(word);
  }
  if (const auto *captured = findNode<DeclRefExpr>(body, [&](const DeclRefExpr *name) {
        return name->getDecl()->isDefinedOutsideFunctionOrMethod() && collides(name->getDecl());
      }))
    return refuse(captured->getDecl()->getName());
  return std::nullopt;
}

Outcome Inliner::rename(const NamedDecl *decl, const std::string &name) {
  if (decl->getName() == name)
    return std::nullopt;
  SmallVector<SourceLocation> places{decl->getLocation()};
  forEach(body, [&](const Stmt *node) {
    if (const auto *use = dyn_cast<DeclRefExpr>(node); use && use->getDecl() == decl)
      places.push_back(use->getLocation());
    else if (const auto *jump = dyn_cast<GotoStmt>(node); jump && jump->getLabel() == decl)
      places.push_back(jump->getLabelLoc());
  });
  // Sizes of arrays are not children of any statement.
  forEachVariable(body, [&](const VarDecl *variable) {
    for (TypeLoc type = variable->getTypeSourceInfo()->getTypeLoc(); type;
         type = type.getNextTypeLoc())
      if (const auto array = type.getAs<ArrayTypeLoc>())
        forEach<DeclRefExpr>(array.getSizeExpr(), [&](const DeclRefExpr *use) {
          if (use->getDecl() == decl)
            places.push_back(use->getLocation());
        });
  });
  for (const SourceLocation place : places) {
    const auto range = tokenAt(place);
    if (!range)
      return Refusal{unit.place(place),
                     "a macro names " + quote(decl) + " of " + quote(&helper) +
                         ", which would have to be renamed",
                     "give it a name that the caller does not use"};
    changes[*range] = Text::standingFor(name, text(*range).origin(0));
  }
  return std::nullopt;
}

Outcome Inliner::bind(const ParmVarDecl *parameter, const Expr *argument,
                      std::vector<Text> &bindings) {
  const VarDecl *passed = variableNamedBy(argument);
  const QualType type = parameter->getType();
  const bool keepsValue = isPlain(unit, parameter) && writesIn(unit, parameter, body).empty();
  const bool isSame = passed && unit.ast().hasSameUnqualifiedType(passed->getType(), type) &&
                      !type->isRecordType() && !unit.macros().hasConfigurableType(parameter) &&
                      !unit.macros().hasConfigurableType(passed) &&
                      !unit.macros().configurableMacroAt(argument->getExprLoc());
  if (keepsValue && isSame && (isPlain(unit, passed) || type->isSamplerT()) &&
      writesIn(unit, passed, call).empty() &&
      (isPrivate(passed) || !findNode<DeclStmt>(body, [&](const DeclStmt *statement) {
         return llvm::any_of(statement->decls(), [&](const Decl *decl) {
           return isa<VarDecl>(decl) && cast<VarDecl>(decl)->getName() == passed->getName();
         });
       })))
    return rename(parameter, passed->getNameAsString());
  if (unit.uses(parameter).empty() && isPure(argument))
    return std::nullopt;

  // Arguments see the caller's names, file-scope ones too.
  const bool isNeeded =
      collides(parameter) || findNode<DeclRefExpr>(call, [&](const DeclRefExpr *use) {
        return use->getDecl()->getDeclName() == parameter->getDeclName();
      });
  const std::string name =
      isNeeded ? edits.freshName(parameter->getName()) : parameter->getNameAsString();
  if (auto refusal = rename(parameter, name))
    return refusal;
  Text declared;
  const auto written = tokenAt(parameter->getLocation());
  if (!written || parameter->getLocation().isMacroID())
    return Refusal{unit.place(parameter->getLocation()),
                   "a macro declares the parameters of " + quote(&helper)};
  const Range whole = unit.extent(parameter->getSourceRange());
  const auto array = parameter->getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>();
  if (!parameter->getOriginalType()->isArrayType()) {
    declared = text(whole);
  } else if (array) {
    const Text rest = text({unit.extent(array.getRBracketLoc()).end, whole.end});
    declared = text({whole.begin, written->begin}) +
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
    const auto after = [&](SourceLocation at) {
      return Lexer::findNextToken(at, sources, unit.ast().getLangOpts());
    };
    auto semicolon = after(sources.getExpansionRange(exit->getEndLoc()).getEnd());
    while (semicolon && semicolon->is(tok::r_paren))
      semicolon = after(semicolon->getLocation());
    if (exit->getReturnLoc().isMacroID() || !semicolon || semicolon->isNot(tok::semi))
      return Refusal{unit.place(exit), "a macro returns from " + quote(&helper)};
    const Range keyword = *tokenAt(exit->getReturnLoc());
    const Range end = *tokenAt(semicolon->getLocation());
    const Expr *value = exit->getRetValue();
    std::vector<Text> statements;
    if (value && (!result.empty() || !isPure(value))) {
      const Expression returned{
          dedent(trim(text({keyword.end, end.begin})), indentationAt(buffer, keyword.begin)),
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
    std::erase_if(changes, [&](const auto &change) { return whole.contains(change.first); });
    changes[whole] = indent(code, indentationAt(buffer, whole.begin));
  }
  return std::nullopt;
}

Outcome Inliner::run(Text &code) {
  if (auto refusal = checkSameMeaning())
    return refusal;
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
      text({unit.offset(body->getLBracLoc()) + 1, unit.offset(body->getRBracLoc())});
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
  const FunctionDecl *helper = definitionCalledBy(call);
  for (const ParmVarDecl *parameter : helper->parameters())
    edits.reserve(parameter->getName());
  forEachVariable(helper->getBody(),
                  [&](const VarDecl *variable) { edits.reserve(variable->getName()); });
  return Inliner(edits, call, result).run(code);
}

} // namespace unspill
