// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Memory runs out only when the program's matrices do not fit, and Scilab survives that.
exec(%gpu_root() + "tests/support.sci", -1);

on_posed_device("plain", "exec(%gpu_root() + ""tests/faults/tight_memory.sce"", -1)", "SCIGPU_MEMORY_LIMIT=1e7");
