#include "Commands.h"

int main(int argc, char **argv) {
  return unspill::cli::runCommandLine(unspill::cli::allCommands(), {argv + 1, argv + argc});
}
