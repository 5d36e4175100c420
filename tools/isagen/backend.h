// What the AMDGPU backend's static libraries export but LLVM's installed headers do not declare.
// The numbers hold for LLVM 22; check_backend() stops the generator where they do not.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/Twine.h>
#include <llvm/MC/MCInstrDesc.h>
#include <llvm/MC/MCSubtargetInfo.h>

namespace llvm
{

struct AMDGPUInstPrinter {
    static const char *getRegisterName(MCRegister reg);
};

struct AMDGPUTargetStreamer {
    static unsigned getElfMach(StringRef processor);
};

namespace AMDGPU
{

// clang-format off
enum class OpName : uint8_t {
    vdst = 0, src0 = 1, vdata = 2, vaddr = 3, srsrc = 4, soffset = 5, offset = 6, cpol = 7,
    saddr = 10, addr = 11, data0 = 12, gds = 13, data1 = 15, waitvdst = 16, attr = 18,
    offset0 = 20, tgt = 23, src1 = 24, src2 = 25, src3 = 26, en = 29, src0_modifiers = 30,
    clamp = 31, omod = 32, op_sel = 33, simm16 = 49, sdata = 50, sbase = 51, format = 54,
    vaddr0 = 55, vaddr3 = 58, dpp_ctrl = 61, row_mask = 62, bank_mask = 63, bound_ctrl = 64,
    src1_modifiers = 65, dst_sel = 66,
    src0_sel = 68, src1_sel = 69, src2_modifiers = 70, bitop3 = 71, byte_sel = 72, scale_sel = 73,
    op_sel_hi = 74, neg_lo = 75, neg_hi = 76, waitexp = 77, high = 78, cbsz = 79, blgp = 80,
    scale_src0 = 82, scale_src1 = 83, fi = 85, matrix_a_fmt = 93, matrix_b_fmt = 94, rsrc = 99,
    dmask = 100, dim = 101, vaddr4 = 107, vaddr11 = 114, ssamp = 117, samp = 119, dpp8 = 120,
    vdstX = 121, vdstY = 122, src0Y_modifiers = 127, src0Y = 128, vsrc1Y = 130, src2Y = 132,
    vsrc2Y = 131, none = 138,
};
// clang-format on

enum class FPType {
    None,
    FP4,
    FP8
};

struct MIMGBaseOpcodeInfo {
    unsigned opcode;
    bool store, atomic, atomic_x2, sampler, gather4;
    uint8_t extra_arguments;
    bool gradients, g16, coordinates, lod, d16, msaa, bvh, a16, no_return, point_sample;
};

OpName getOperandIdxName(uint16_t opcode, int16_t index);
int16_t getNamedOperandIdx(uint16_t opcode, OpName name);
int getMCOpcode(uint16_t pseudo, unsigned encoding_family);
bool getMAIIsDGEMM(unsigned pseudo);
bool getMAIIsGFX940XDL(unsigned pseudo);
bool getWMMAIsXDL(unsigned pseudo);
bool isDPMACCInstruction(unsigned pseudo);
FPType getFPDstSelType(unsigned pseudo);
const MIMGBaseOpcodeInfo *getMIMGBaseOpcode(unsigned opcode);
std::pair<const OpName *, const OpName *> getVGPRLoweringOperandTables(const MCInstrDesc &desc);

namespace Hwreg
{
StringRef getHwreg(uint64_t id, const MCSubtargetInfo &subtarget);
int64_t getHwregId(StringRef name, const MCSubtargetInfo &subtarget);
} // namespace Hwreg

namespace SendMsg
{
StringRef getMsgName(uint64_t id, const MCSubtargetInfo &subtarget);
int64_t getMsgId(StringRef name, const MCSubtargetInfo &subtarget);
StringRef getMsgOpName(int64_t message, uint64_t id, const MCSubtargetInfo &subtarget);
} // namespace SendMsg

} // namespace AMDGPU
} // namespace llvm

using llvm::AMDGPU::OpName;

// The columns of getMCOpcode.
const unsigned encoding_families = 14;

// Bit numbers in MCInstrDesc::TSFlags.
// clang-format off
enum class Flag {
    SALU = 0, VALU = 1, SOPK = 5, SOPP = 6, VOP3 = 10, VOP3P = 12, VINTRP = 13, SDWA = 14, DPP = 15,
    TRANS = 16, MUBUF = 17, MTBUF = 18, SMRD = 19, MIMG = 20, VIMAGE = 21, VSAMPLE = 22, EXP = 23,
    FLAT = 24, DS = 25, LDSDIR = 28, VINTERP = 29, VOPD3 = 30, ASYNC_CNT = 41, Packed = 49,
    Global = 51, FPAtomic = 53, DOT = 55, Scratch = 56, AtomicNoRet = 57, AtomicRet = 58, WMMA = 59,
    SWMMAC = 63,
};

// MCOperandInfo::OperandType. Those up to AnyV2Float32 may be a literal.
enum OperandType {
    AnyInt32 = 13, AnyInt64, AnyInt16, AnyFloat32, AnyFloat64, AnyBFloat16, AnyFloat16,
    AnyV2BFloat16, AnyV2Float16, AnyV2Float16Splat, AnyV2Int16, NoInlineV2Float16, AnyV2Int32,
    AnyV2Float32, InlineInt16, InlineInt32, InlineInt64, InlineBFloat16, InlineFloat16,
    InlineFloat32, InlineFloat64, InlineV2Int16, InlineV2BFloat16, InlineV2Float16, BarrierId,
    Literal32, Literal16, Literal64, AccumulatorInt32, AccumulatorFloat32, AccumulatorFloat64,
    InputModifiers = 45, SdwaCompareResult,
};
// clang-format on

inline bool has(const llvm::MCInstrDesc &desc, Flag flag)
{
    return desc.TSFlags >> static_cast<int>(flag) & 1;
}

inline bool has(const llvm::MCInstrDesc &desc, OpName name)
{
    return llvm::AMDGPU::getNamedOperandIdx(desc.Opcode, name) >= 0;
}

inline OpName name_of(const llvm::MCInstrDesc &desc, unsigned operand)
{
    return llvm::AMDGPU::getOperandIdxName(desc.Opcode, static_cast<int16_t>(operand));
}
