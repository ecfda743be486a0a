#include "support/Devices.h"

#include "support/Scratch.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <map>

namespace unspill::test {

std::vector<BuildOptions> buildsOf(std::string_view source) {
  constexpr llvm::StringLiteral marker = "// flags:";
  std::vector<BuildOptions> builds;
  for (llvm::StringRef line : llvm::split(source, '\n')) {
    if (!line.contains(marker))
      continue;
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line.split(marker).second, words);
    builds.emplace_back(words.begin(), words.end());
  }
  if (builds.empty())
    builds.emplace_back();
  return builds;
}

testing::AssertionResult sameResults(std::string_view original,
                                     const std::vector<std::string> &rewrites,
                                     const std::string &headers) {
  const std::string judge = sourceDir / "test/support/clcompare.py";
  const Scratch scratch;
  std::string inputs = readFile(judge).append(original);
  if (!headers.empty())
    for (const auto &entry : std::filesystem::directory_iterator(headers))
      if (entry.path().extension() == ".h")
        inputs += readFile(scratch.write(entry.path().filename(), readFile(entry)));

  // Each rewrite that has yet to pass, under the name of the file that will say that it has.
  const std::filesystem::path passes = binaryDir / "test/passes";
  std::map<std::string, std::string_view> pending;
  for (const std::string &rewrite : rewrites) {
    const std::string name = llvm::utohexstr(llvm::xxh3_64bits(inputs + rewrite)) + ".cl";
    if (rewrite != original && !std::filesystem::exists(passes / name))
      pending[name] = rewrite;
  }
  if (pending.empty())
    return testing::AssertionSuccess();

  std::vector<std::string> onPocl = {judge, "original.cl"};
  std::vector<std::vector<std::string>> commands;
  scratch.write("original.cl", original);
  for (const auto &[name, rewrite] : pending) {
    scratch.write(name, rewrite);
    onPocl.push_back(name);
    commands.push_back({judge, "--races", "original.cl", name});
  }
  // Oclgrind goes first: it names the fault where PoCL would crash or hang.
  commands.push_back(onPocl);
  for (const std::vector<std::string> &command : commands) {
    const Exit exit = scratch.run(command);
    if (exit.status == 0)
      continue;
    testing::AssertionResult failure = testing::AssertionFailure();
    failure << (command == onPocl ? "on PoCL: " : "on Oclgrind: ") << exit;
    for (const auto &[name, rewrite] : pending)
      if (llvm::is_contained(command, name))
        failure << "--- " << name << '\n' << rewrite;
    return failure;
  }
  for (const auto &[name, rewrite] : pending)
    writeFile(passes / name, "");
  return testing::AssertionSuccess();
}

} // namespace unspill::test
