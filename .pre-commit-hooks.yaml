- id: wavelint
  name: wavelint
  description: Finds missing waits, hazards and memory-ordering faults in AMDGPU code.
  entry: scripts/pre-commit-hook check
  language: script
  files: (?i)\.(s|asm|amdgcn|gcn|mir)$
  require_serial: true
- id: wavelint-fix
  name: wavelint fix
  description: Inserts the waits and nops that AMDGPU assembly lacks.
  entry: scripts/pre-commit-hook fix
  language: script
  files: (?i)\.(s|asm|amdgcn|gcn)$
  require_serial: true
