; A kernel in src/k.hip, into which a helper beside it and a library's function have been inlined.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @_Z5scalePDF16_(ptr addrspace(1) %p) !dbg !10 {
  %v = load volatile float, ptr addrspace(3) null, !dbg !20
  %w = fmul float %v, %v, !dbg !23
  store float %w, ptr addrspace(3) null, !dbg !24
  ret void, !dbg !24
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: LineTablesOnly)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "src/k.hip", directory: "/build")
!3 = !DIFile(filename: "src/../src/caf\C3\A9.h", directory: "/build")
!4 = !DIFile(filename: "lib/include/tile.h", directory: "/build")
!5 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "scale", file: !2, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!11 = distinct !DISubprogram(name: "fetch", file: !3, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!12 = distinct !DISubprogram(name: "load<float>", file: !4, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!13 = distinct !DISubprogram(name: "square", file: !4, line: 5, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!14 = distinct !DILexicalBlock(scope: !11, file: !3, line: 1)
!20 = !DILocation(line: 2, column: 12, scope: !12, inlinedAt: !21)
!21 = distinct !DILocation(line: 1, column: 24, scope: !14, inlinedAt: !22)
!22 = distinct !DILocation(line: 2, column: 12, scope: !10)
!23 = !DILocation(line: 6, column: 14, scope: !13, inlinedAt: !25)
!24 = !DILocation(line: 3, column: 5, scope: !10)
!25 = distinct !DILocation(line: 3, column: 7, scope: !10)
