// What tools/check-mnemonics holds wavelint's reader to. It comes from LLVM's operand descriptions
// alone, and not from classify.cpp or forms.cpp, whose work it tests.
#pragma once

#include <string>

// A line for each opcode and a few variations of its operands: the text as LLVM prints it, the
// registers read and the registers written, with tabs between them.
void print_specimens(const std::string &processor);
