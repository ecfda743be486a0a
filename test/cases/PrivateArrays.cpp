#include "cases/PrivateArrays.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/Tooling.h>
#include <gtest/gtest.h>

#include <map>

namespace unspill::test {

using namespace clang::ast_matchers;

PrivateArrays findPrivateArrays(std::string_view source, const BuildOptions &options,
                                const std::vector<std::string> &names) {
  BuildOptions arguments = {"--target=spir64", "-cl-std=CL1.2", "-w", "-isystem", CLANG_HEADERS};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const auto unit = clang::tooling::buildASTFromCodeWithArgs(source, arguments, "kernel.cl");
  EXPECT_FALSE(unit->getDiagnostics().hasErrorOccurred());
  clang::ASTContext &context = unit->getASTContext();
  const clang::SourceManager &files = context.getSourceManager();

  const std::vector<llvm::StringRef> wanted(names.begin(), names.end());
  const auto array = varDecl(hasAnyName(wanted), hasType(hasCanonicalType(arrayType())),
                             hasAutomaticStorageDuration());
  const auto access = implicitCastExpr(hasCastKind(clang::CK_ArrayToPointerDecay),
                                       has(ignoringParens(declRefExpr(to(array)).bind("name"))));
  std::map<unsigned, std::string, std::greater<>> lastFirst;
  for (const BoundNodes &nodes : match(access, context)) {
    const auto *name = nodes.getNodeAs<clang::DeclRefExpr>("name");
    const clang::SourceLocation spelled = files.getSpellingLoc(name->getLocation());
    if (files.isWrittenInMainFile(spelled))
      lastFirst[files.getFileOffset(spelled)] = name->getDecl()->getName();
  }

  PrivateArrays arrays{static_cast<unsigned>(match(array, context).size()), std::string(source)};
  for (const auto &[offset, name] : lastFirst)
    arrays.trapped.replace(offset, name.size(), "(*(volatile global int *)0 = 0, " + name + ")");
  return arrays;
}

} // namespace unspill::test
