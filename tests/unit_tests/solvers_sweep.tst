// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/residuals.sci", -1);

// The edges are those of a strip (4), the panels (32, 64), LU's blocks (128) and one group of QR (384).
n = [1 2 3 5 31 32 33 63 64 65 127 128 129 167]';
sizes = [n, n, 1 + modulo(n, 5); 131 131 37; 3 3 1001];
sizes = [sizes; 2 1 1; 1 7 2; 97 5 3; 5 97 3; 411 3 1; 399 65 17; 65 150 2];
few = [1 1 1; 5 5 2; 67 67 3; 397 9 2; 33 70 2];
if getenv("SCIGPU_THOROUGH", "") <> "" then
    // A GPU's substitution goes by 256 rows. Its LU changes kernel at 1024 and 2048, and holds at most
    // 4096 in registers.
    sizes = [sizes; 257 257 1; 513 513 70; 1031 1031 2; 263 131 1; 131 263 19; 2100 160 3; 160 2100 3; 4201 70 1];
    few = sizes;
end
sweep_residuals("double", sizes);
for kind = ["single", "complex double", "complex single"]
    sweep_residuals(kind, few);
end
if getenv("SCIGPU_THOROUGH", "") == "" then
    code = "exec(%gpu_root() + ""tests/residuals.sci"", -1); sweep_residuals(""complex double"", [67 67 3; 197 9 2]);";
    on_posed_device("weak", code);
end
