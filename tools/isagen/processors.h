// Which processors the table has, and what wavelint's checks need to know of each.
#pragma once

#include "classify.h"

struct Processor {
    std::string name;
    std::string llvm_name; // A relative's, if this LLVM does not know it.
    std::string families;
    Names features;
    unsigned major, minor, stepping, elf_machine;
    unsigned instruction_set = 0;
};

// In the order of the table. Those of no known family are left out, with a message.
const std::vector<Processor> &known_processors();
