"""The parts of tools/differential."""
