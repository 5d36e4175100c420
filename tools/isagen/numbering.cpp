// Writes numbering.h: the numbers that this LLVM gives to operands' names and types. They change
// with every release and no installed header has them, so they are read off well-known opcodes.
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace llvm::AMDGPU
{
enum class OpName : uint8_t;
OpName getOperandIdxName(decltype(MCInstrDesc::Opcode) opcode, int16_t index);
} // namespace llvm::AMDGPU

using namespace llvm;

namespace
{

// Every operand of an opcode, in order. The generator has no use for those that are `-`.
const std::pair<const char *, const char *> operand_lists[] = {
    {"COPY", "none none"},
    {"S_NOP", "simm16"},
    {"S_ATOMIC_OR_SGPR", "sdata sbase soffset cpol"},
    {"DS_CMPST_B32", "addr data0 data1 offset gds"},
    {"DS_READ2_B32", "vdst addr offset0 offset1 gds"},
    {"DS_PARAM_LOAD", "vdst attr - waitvdst -"},
    {"EXP", "tgt src0 src1 src2 src3 - - en"},
    {"FLAT_ATOMIC_OR_SADDR", "vaddr vdata saddr offset cpol"},
    {"TBUFFER_LOAD_FORMAT_X_IDXEN", "vdata vaddr srsrc soffset offset format cpol -"},
    {"IMAGE_SAMPLE_V1_V1_gfx10", "vdata vaddr0 srsrc ssamp dmask dim - cpol - - - - -"},
    {"IMAGE_SAMPLE_V1_V1_gfx12", "vdata vaddr0 rsrc samp dmask dim - cpol - - - - -"},
    {"V_ADD_F16_sdwa",
     "vdst src0_modifiers src0 src1_modifiers src1 clamp omod dst_sel - src0_sel src1_sel"},
    {"V_BITOP3_B16_e64",
     "vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 bitop3 op_sel"},
    {"V_CVT_F32_BF8_e64_dpp8_gfx12", "vdst - src0 byte_sel dpp8 fi"},
    {"V_CVT_SCALE_PK8_F16_BF8_e64", "vdst src0 src1 scale_sel"},
    {"V_DOT2_F32_F16_dpp_gfx11",
     "vdst - src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel op_sel_hi "
     "neg_lo neg_hi dpp_ctrl row_mask bank_mask bound_ctrl fi"},
    {"V_DUAL_FMAAK_F32_X_FMAC_F32_e32_gfx11", "vdstX vdstY - - - src0Y vsrc1Y src2Y"},
    {"V_INTERP_P2_F16", "vdst src0_modifiers src0 attr - src2_modifiers src2 high clamp"},
    {"V_INTERP_P2_F32_inreg",
     "vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp waitexp"},
    {"V_MFMA_SCALE_F32_32X32X64_F8F6F4_f4_f4_e64",
     "vdst src0 src1 src2 cbsz blgp scale_src0 scale_src1 src0_modifiers src1_modifiers"},
    {"V_WMMA_F32_16X16X128_F8F6F4_f4_f4_w32_twoaddr",
     "vdst src0 src1 src2_modifiers src2 matrix_a_fmt matrix_b_fmt neg_lo neg_hi"},
};

// An operand of each type, in the order of their numbers, on which the generator relies.
const struct {
    const char *type;
    const char *opcodes; // The first that exists counts.
    unsigned operand;
    bool optional = false; // Not every release has the type.
} typed_operands[] = {
    {"AnyInt32", "S_OR_B32", 1},
    {"AnyInt64", "S_OR_B64", 1},
    {"AnyInt16", "V_ADD_U16_e32", 1},
    {"AnyFloat64", "V_FMAAK_F64", 1},
    {"AnyBFloat16", "V_COS_BF16_e32", 1},
    {"AnyFloat16", "S_ADD_F16", 1},
    {"NoInlineFloat16", "V_S_EXP_F16_noinline_e64", 2, true},
    {"AnyV2BFloat16", "V_PK_ADD_BF16", 2},
    {"AnyV2Float16", "V_PK_ADD_F16", 2},
    {"AnyV2Float16Splat", "V_PK_FMAC_F16_e32", 1, true},
    {"AnyV2Int16", "V_PK_ADD_I16", 2},
    {"AnyV2Int64", "V_PK_ADD_NC_U64", 2, true},
    {"NoInlineV2Float16", "V_CVT_PK_FP8_F16_gfx1250_e64 V_CVT_PK_FP8_F16_e64", 2},
    {"AnyV2Float64", "V_PK_ADD_F64", 2, true},
    {"InlineInt16", "V_ADD_U16_sdwa", 2},
    {"InlineInt64", "S_CBRANCH_G_FORK", 0},
    {"InlineBFloat16", "V_FMA_MIXHI_BF16", 2},
    {"InlineFloat16", "V_ADD_F16_sdwa", 2},
    {"InlineFloat64", "V_ADD_F64_e64_dpp", 5},
    {"InlineV2BFloat16", "V_DOT2_F32_BF16_dpp", 5},
    {"InlineV2Float16", "V_DOT2_F32_F16_dpp", 5},
    {"BarrierId", "S_BARRIER_INIT_IMM", 0},
    {"Literal32", "S_FMAAK_F32", 3},
    {"Literal16", "V_FMAAK_F16", 3},
    {"Literal64", "V_FMAAK_F64", 3},
    {"AccumulatorFloat64", "V_MFMA_F64_4X4X4F64_e64", 3},
    {"InputModifiers", "V_PK_ADD_F16", 1},
    {"SdwaCompareResult", "V_CMP_F_F32_sdwa", 0},
};

[[noreturn]] void mismatch(StringRef opcode)
{
    errs() << "isagen: in this LLVM, " << opcode
           << " is missing or has other operands; bring tools/isagen/numbering.cpp up to date\n";
    exit(1);
}

const MCInstrDesc *find_opcode(const MCInstrInfo &instructions, StringRef names)
{
    for (StringRef name : split(names, ' '))
        for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); opcode++)
            if (instructions.getName(opcode) == name)
                return &instructions.get(opcode);
    return nullptr;
}

void write_names(raw_ostream &out, const MCInstrInfo &instructions)
{
    std::map<StringRef, unsigned> numbers;
    std::map<unsigned, StringRef> names;
    for (auto [opcode, list] : operand_lists) {
        const MCInstrDesc *desc = find_opcode(instructions, opcode);
        auto operands = to_vector(split(list, ' '));
        if (!desc || desc->getNumOperands() != operands.size())
            mismatch(opcode);
        for (auto [index, name] : enumerate(operands)) {
            auto number = static_cast<unsigned>(AMDGPU::getOperandIdxName(desc->Opcode, index));
            if (name != "-" && (numbers.emplace(name, number).first->second != number ||
                                names.emplace(number, name).first->second != name))
                mismatch(opcode);
        }
    }
    out << "namespace llvm::AMDGPU {\nenum class OpName : uint8_t {\n";
    for (auto [number, name] : names)
        out << "    " << name << " = " << number << ",\n";
    out << "};\n}\n";
}

void write_types(raw_ostream &out, const MCInstrInfo &instructions)
{
    unsigned last = 0, unused = UINT8_MAX;
    out << "enum OperandType : uint8_t {\n";
    for (auto [type, opcodes, operand, optional] : typed_operands) {
        const MCInstrDesc *desc = find_opcode(instructions, opcodes);
        unsigned number =
            desc && operand < desc->getNumOperands() ? desc->operands()[operand].OperandType : 0;
        if (number <= last && !optional)
            mismatch(opcodes);
        out << "    " << type << " = " << (number > last ? number : unused--) << ",\n";
        last = std::max(last, number);
    }
    out << "};\n";
}

} // namespace

int main(int argc, char **argv)
{
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    std::string problem = "usage: isagen-numbering FILE";
    const Target *target = TargetRegistry::lookupTarget(Triple("amdgcn-amd-amdhsa"), problem);
    if (argc != 2 || !target) {
        errs() << problem << "\n";
        return 1;
    }
    std::unique_ptr<MCInstrInfo> instructions(target->createMCInstrInfo());
    std::string text = "#pragma once\n#include <cstdint>\n";
    raw_string_ostream out(text);
    write_names(out, *instructions);
    write_types(out, *instructions);
    std::error_code error;
    raw_fd_ostream(argv[1], error) << text;
    return error.value();
}
