#include "steps/group/KeepIdleItems.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"

using namespace clang;

namespace unspill {
namespace {

using Part = IdleItems::Part;

Expression opposite(Edits &edits, const Expr *test) {
  const Expr *bare = test->IgnoreParenImpCasts();
  const auto *op = dyn_cast<BinaryOperator>(bare);
  if (op && edits.unit.isWritten(op->getOperatorLoc()) && op->getOpcode() == BO_LOr)
    return binary(opposite(edits, op->getLHS()), BO_LAnd, opposite(edits, op->getRHS()));
  // With a NaN, a comparison and its opposite are both false.
  if (op && edits.unit.isWritten(op->getOperatorLoc()) && op->isComparisonOp() &&
      op->getLHS()->getType()->isIntegerType() && !hasGenericType(edits.unit, op))
    return binary(edits.copy(op->getLHS()), BinaryOperator::negateComparisonOp(op->getOpcode()),
                  edits.copy(op->getRHS()));
  // A macro may bind less tightly in another build.
  Expression whole = edits.copy(test);
  if (!edits.unit.isWritten(test->getBeginLoc()))
    whole.precedence = Precedence::Comma;
  return negated(whole);
}

void dropConst(Edits &edits, Range within, std::set<unsigned> &dropped) {
  for (const ExpandedToken &token : llvm::reverse(edits.unit.tokensIn(within)))
    if (token.kind == tok::kw_const) {
      edits.requireWritten(token.location);
      const StringRef rest = edits.unit.text().str().substr(edits.unit.extent(token.location).end);
      const unsigned end = edits.unit.text().size() - rest.ltrim(" \t").size();
      if (dropped.insert(token.offset).second)
        edits.replace({token.offset, end}, {});
      return;
    }
}

/// Strips the initialisers that idle work-items must skip, and returns them as assignments.
std::vector<Text> deferInitialisers(Edits &edits, const DeclStmt *statement,
                                    const IdleItems &idle) {
  std::vector<Text> assignments;
  std::set<unsigned> dropped;
  const auto isDeferred = [&](const Decl *decl) {
    return isa<VarDecl>(decl) && idle.deferred.contains(cast<VarDecl>(decl));
  };
  const auto declaration =
      llvm::any_of(statement->decls(), isDeferred) ? takeApart(edits, statement) : std::nullopt;
  if (!declaration)
    return assignments;
  for (const auto &[variable, range, name] : declaration->declarators) {
    if (!isDeferred(variable))
      continue;
    const auto tokens = edits.unit.tokensIn({name.end, range.end});
    const ExpandedToken *equal =
        llvm::find_if(tokens, [](const ExpandedToken &token) { return token.kind == tok::equal; });
    edits.requireWritten(equal->location);
    const unsigned end = edits.unit.text().str().take_front(equal->expansion).rtrim(" \t").size();
    assignments.push_back(refer(variable) + " " + edits.take(Range{equal->expansion, range.end}) +
                          ";");
    edits.replace({end, range.end}, {});
    if (variable->getType().isConstQualified())
      dropConst(edits,
                variable->getType()->isPointerType() ? Range{range.begin, name.begin}
                                                     : declaration->specifiers,
                dropped);
  }
  return assignments;
}

/// Puts the statements from `first` to `last` under `if (active)`.
void onlyIfActive(Edits &edits, const Stmt *first, const Stmt *last, const Text &active) {
  const auto begin = edits.locateStatement(first);
  const auto end = edits.locateStatement(last);
  if (!begin || !end)
    return;
  const Range range = edits.withTrailingComment({begin->begin, end->end});
  edits.replace(range, edits.unit.style().branch(active, edits.take(range)));
}

/// Whether `later` is a declaration that hides no name which `earlier` statements use.
bool canComeFirst(const Part &later, ArrayRef<const Stmt *> earlier) {
  const auto hides = [&](const Decl *decl) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    return !variable || llvm::any_of(earlier, [&](const Stmt *statement) {
      return findNode<DeclRefExpr>(statement, [&](const DeclRefExpr *name) {
        return name->getDecl()->getDeclName() == variable->getDeclName();
      });
    });
  };
  return later.kind == Part::Declaration &&
         llvm::none_of(cast<DeclStmt>(later.statement)->decls(), hides);
}

} // namespace

Text ifAnyActive(const Unit &unit, const Vote &vote, const Text &code) {
  const Style &style = unit.style();
  const Text any = vote.anyActive;
  return lines(
      {style.under(style.header("if", binary(vote.localId, BO_EQ, number(0)).text), any + " = 0;"),
       vote.barrier, style.under(style.header("if", vote.active), languageOf(unit).raise(any)),
       vote.barrier, style.branch(any, code)});
}

void keepIdleItems(Edits &edits, const IdleItems &idle, const Stmt *loop, const Text &active,
                   const Text &code) {
  const Unit &unit = edits.unit;
  const Style &style = unit.style();
  const auto isTest = [](const Part &part) {
    return part.kind == Part::Exit || part.kind == Part::Entry;
  };
  const auto setFlag = [&](const Part &part) {
    const Expr *condition = cast<IfStmt>(part.statement)->getCond();
    const Expression holds =
        part.kind == Part::Exit ? opposite(edits, condition) : edits.copy(condition);
    if (&part != &idle.parts.front())
      return active + " = " + binary({active}, BO_LAnd, holds).text + ";";
    return Text(llvm::count_if(idle.parts, isTest) == 1 ? "const bool " : "bool ") + active +
           " = " + holds.argument() + ";";
  };

  Text entry;
  for (auto part = idle.parts.begin(); part != idle.parts.end(); ++part) {
    if (part->kind == Part::Exit) {
      const Text comments = edits.commentsIn(unit.extent(unit.withSemicolon(part->statement)));
      edits.replaceStatement(part->statement, lines({comments, setFlag(*part)}));
    } else if (part->kind == Part::Entry) {
      const Range between{unit.extent(idle.branch->getCond()->getSourceRange()).end,
                          unit.offset(idle.branch->getThen()->getBeginLoc())};
      entry = lines({edits.commentsIn({between.begin, std::max(between.begin, between.end)}),
                     setFlag(*part)});
    } else if (part->kind == Part::Declaration) {
      std::vector<Text> assignments;
      for (SmallVector<const Stmt *> run;; ++part) {
        llvm::append_range(assignments,
                           deferInitialisers(edits, cast<DeclStmt>(part->statement), idle));
        run.push_back(part->statement);
        if (part + 1 == idle.parts.end() || !canComeFirst(part[1], run))
          break;
      }
      if (!assignments.empty())
        edits.insertAfter(part->statement,
                          assignments.size() == 1
                              ? style.under(style.header("if", active), assignments.front())
                              : style.branch(active, lines(assignments)));
    } else {
      const Stmt *first = part->statement;
      while (part + 1 != idle.parts.end() && part[1].kind == Part::Work)
        ++part;
      onlyIfActive(edits, first, part->statement, active);
    }
  }

  const Stmt *next = statementAfter(unit, loop);
  const bool leaves = idle.areDone && (next || idle.isFollowed);
  const Text shared =
      lines({code, leaves ? style.under(style.header("if", "!" + active), "return;") : ""});
  if (idle.branch && idle.branch->getThen() == loop)
    return edits.replaceStatement(idle.branch, lines({entry, shared}));
  edits.replaceStatement(loop, shared);
  if (!idle.branch)
    return;
  const auto *block = cast<CompoundStmt>(idle.branch->getThen());
  if (next && !idle.areDone)
    onlyIfActive(edits, next, block->body_back(), active);
  // The braces stay, as the scope of what they declare.
  edits.requireWritten(idle.branch->getIfLoc());
  edits.requireWritten(block->getLBracLoc());
  const Range header{unit.offset(idle.branch->getIfLoc()), unit.offset(block->getLBracLoc())};
  edits.replace(header, entry + "\n");
}

} // namespace unspill
