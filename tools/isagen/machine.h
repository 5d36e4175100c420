// LLVM's printer and assembler for one processor in one mode.
#pragma once

#include "backend.h"

#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>

#include <memory>
#include <string>
#include <vector>

const llvm::MCInstrInfo &instructions();
const llvm::MCRegisterInfo &registers();

// The real opcodes of a pseudo, the oldest encoding first.
std::vector<unsigned> encodings_of(unsigned pseudo);

// Stops unless the numbers in backend.h agree with the linked libraries.
void check_backend();
[[noreturn]] void fail(const llvm::Twine &message);

struct Assembled {
    int opcode = -1; // Negative when the line is refused.
    std::string error;
};

using Observer = llvm::function_ref<void(const llvm::MCInst &)>;

class Machine
{
  public:
    Machine(const std::string &processor, const std::string &features);

    std::string print(const llvm::MCInst &inst) const;
    // `observe` sees each instruction while its expressions are alive.
    std::vector<Assembled> assemble(const std::vector<std::string> &lines,
                                    Observer observe = nullptr) const;
    // Null for an operand that is no register.
    const llvm::MCRegisterClass *register_class(const llvm::MCOperandInfo &operand) const;

    std::string processor, features;
    unsigned major;
    std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
    bool has_wide_literals;

  private:
    std::unique_ptr<llvm::MCInstPrinter> printer;
};

// One machine for each wave size and each way of writing 16-bit operands that the processor has.
std::vector<Machine> machines_of(const std::string &processor);
