// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/whole_numbers.sci", -1);

forms = ["P(A)*P(B)", "P(A'')''*P(B'')''", "P(A'')''*P(B)", "P(A)*P(B'')''"];
sizes = [33 31 9; 5 65 64];
if getenv("SCIGPU_THOROUGH", "") <> "" then
    sizes = [sizes; 2 2 5; 128 128 16; 127 129 17; 256 512 260; 1031 1543 131; 1536 1408 200; 32 32 100000; 30011 24 16; 3 500 4001];
    sweep_products(whole, t_single, forms, sizes);
    sweep_products(gaussian, gpuArray, forms(1:2), sizes);
    sweep_products(gaussian, t_single, forms(1), sizes);
end
sweep_products(whole, gpuArray, forms, sizes);
