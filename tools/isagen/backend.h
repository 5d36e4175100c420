// What the AMDGPU backend's static libraries export but LLVM's installed headers do not declare.
// numbering.h has OpName and OperandType; check_backend() tests the other numbers and layouts.
#pragma once

#include "numbering.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/Twine.h>
#include <llvm/MC/MCInstrDesc.h>
#include <llvm/MC/MCSubtargetInfo.h>
#if __has_include(<llvm/TargetParser/AMDGPUTargetParser.h>)
#include <llvm/TargetParser/AMDGPUTargetParser.h>
#else
#include <llvm/TargetParser/TargetParser.h>
#endif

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

using OpcodeNumber = decltype(MCInstrDesc::Opcode);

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

OpName getOperandIdxName(OpcodeNumber opcode, int16_t index);
int16_t getNamedOperandIdx(OpcodeNumber opcode, OpName name);
int getMCOpcode(OpcodeNumber pseudo, unsigned encoding_family);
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

// Bit numbers in MCInstrDesc::TSFlags.
// clang-format off
enum class Flag {
    SALU = 0, VALU = 1, SOPK = 5, SOPP = 6, VOP3 = 10, VOP3P = 12, VINTRP = 13, SDWA = 14, DPP = 15,
    TRANS = 16, MUBUF = 17, MTBUF = 18, SMRD = 19, MIMG = 20, VIMAGE = 21, VSAMPLE = 22, EXP = 23,
    FLAT = 24, DS = 25, LDSDIR = 28, VINTERP = 29, VOPD3 = 30, ASYNC_CNT = 41, Packed = 49,
    Global = 51, FPAtomic = 53, DOT = 55, Scratch = 56, AtomicNoRet = 57, AtomicRet = 58, WMMA = 59,
    SWMMAC = 63,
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
