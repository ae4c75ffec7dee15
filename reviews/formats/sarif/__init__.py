"""The parts of SARIF that its reader, `reports.sarif`, and its writer build on."""
