// Names that the assembler knows and the printer may not: aliases, and the symbols of hwreg() and
// sendmsg(). LLVM cannot list them, so likely names are tried against it.
#pragma once

#include "samples.h"

class AliasFinder
{
  public:
    // `documented` holds words that may be mnemonics; opcode names are tried too.
    explicit AliasFinder(Names documented);

    void add_candidates(const std::vector<Sample> &samples);

    // From each alias to its mnemonic.
    std::map<std::string, std::string> find(const std::vector<Sample> &samples);

  private:
    Names candidates;
    std::map<std::string, Names> hints; // Mnemonics that a name has stood for elsewhere.
};

std::map<std::string, unsigned> find_symbols(const Machine &machine);
