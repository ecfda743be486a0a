// Prints a kernel file as unspill rewrites it, under the rules that are in force for it.
#include <unspill/Optimize.h>
#include <unspill/Rules.h>

#include <fstream>
#include <iostream>
#include <iterator>

int main(int argc, char **argv) {
  std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
  if (!file) {
    std::cerr << "usage: rewrite KERNEL.cl\n";
    return 2;
  }
  std::string path = argv[1];
  std::string source(std::istreambuf_iterator<char>(file), {});
  unspill::Rules rules = unspill::Rules::load(unspill::findRulesFiles(path));
  unspill::Result result = unspill::optimize({{{path, source}}}, rules.settingsFor(path));
  for (const unspill::Message &error : result.errors)
    std::cerr << error.location.path << ':' << error.location.line << ": " << error.text << '\n';
  std::cout << unspill::applyEdits(source, path, result.findings);
  return result.errors.empty() ? 0 : 2;
}
