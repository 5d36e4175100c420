#include "specimens.h"

#include "samples.h"

#include <random>

using namespace llvm;

namespace
{

const unsigned variations = 4; // Of each opcode, over all modes of a processor.

// Many register classes hold more than the assembler takes, which then refuses the line.
MCOperand random_operand(const MCInstrDesc &desc, unsigned operand, const MCRegisterClass *choices,
                         std::minstd_rand &random)
{
    std::vector<int64_t> constants = {-16, 64};
    // These have no room for a literal, but the assembler can take one and then leave it out.
    if (!has(desc, OpName::dpp8) && !has(desc, OpName::dpp_ctrl) && !has(desc, Flag::VOPD3))
        constants.insert(constants.end(), {0x3c00, 0x3f800000, 0x12345678});
    unsigned type = desc.operands()[operand].OperandType;
    if (!choices) {
        // The printer trusts most fields to be in range, and all of them hold one bit.
        bool wide = type == InputModifiers || name_of(desc, operand) == OpName::cpol;
        bool any = name_of(desc, operand) == OpName::simm16;
        return MCOperand::createImm(any ? random() % 0x10000 : wide ? random() % 32 : 1);
    }
    if (type >= AnyInt32 && type < InputModifiers && random() % 3 == 0)
        return MCOperand::createImm(constants[random() % constants.size()]);
    MCRegister reg = choices->getRegister(random() % choices->getNumRegs());
    // Text reaches the higher banks only through s_set_vgpr_msb, and cannot write to `src_*`.
    bool unfit = register_name(reg).first > 255 ||
                 (operand < std::max(desc.getNumDefs(), 1U) &&
                  StringRef(AMDGPUInstPrinter::getRegisterName(reg)).starts_with("src_"));
    return unfit ? random_operand(desc, operand, choices, random) : MCOperand::createReg(reg);
}

std::string varied_text(const Sample &sample, std::minstd_rand &random)
{
    MCInst inst = sample.inst;
    const MCInstrDesc &desc = instructions().get(inst.getOpcode());
    for (unsigned i = 0; i < desc.getNumOperands(); i++) {
        const MCRegisterClass *choices = sample.machine->register_class(desc.operands()[i]);
        if (int tied = desc.getOperandConstraint(i, MCOI::TIED_TO); tied >= 0)
            inst.getOperand(i) = inst.getOperand(tied);
        else if (random() % desc.getNumOperands() < 2)
            inst.getOperand(i) = random_operand(desc, i, choices, random);
    }
    return sample.machine->print(inst);
}

std::string describe(const MCInst &inst, const Machine &machine)
{
    Opcode opcode = real_opcode(inst.getOpcode());
    Names read, written;
    auto add = [](Names &names, MCRegister reg) {
        if (reg)
            names.insert(AMDGPUInstPrinter::getRegisterName(reg));
    };
    for (unsigned i = 0; i < inst.getNumOperands(); i++)
        if (inst.getOperand(i).isReg())
            add(i < opcode.desc.getNumDefs() ? written : read, inst.getOperand(i).getReg());
    // Many real opcodes leave the implicit registers to their pseudo.
    bool own_pseudo = instructions().getName(opcode.pseudo.Opcode) == opcode.name;
    for (const MCInstrDesc *desc : {&opcode.desc, own_pseudo ? &opcode.pseudo : &opcode.desc}) {
        for (MCRegister reg : desc->implicit_uses())
            add(read, reg);
        for (MCRegister reg : desc->implicit_defs())
            add(written, reg);
    }
    return machine.print(inst) + "\t" + join(read, " ") + "\t" + join(written, " ");
}

} // namespace

void print_specimens(const std::string &processor)
{
    std::vector<Machine> machines = machines_of(processor);
    std::vector<Sample> samples = find_samples(machines);
    std::minstd_rand random;
    Names specimens;
    for (const Machine &machine : machines) {
        std::vector<std::string> lines;
        for (const Sample &sample : samples) {
            Sample own = *unchecked_sample(sample.inst.getOpcode(), machine);
            lines.push_back(sample.machine == &machine ? sample.text : own.layout);
            for (unsigned i = 0; i < variations / machines.size(); i++)
                lines.push_back(varied_text(own, random));
        }
        machine.assemble(lines,
                         [&](const MCInst &inst) { specimens.insert(describe(inst, machine)); });
    }
    for (const std::string &specimen : specimens)
        outs() << specimen << "\n";
}
