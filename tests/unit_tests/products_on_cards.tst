// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Large matrix products on devices other than the one at hand.
exec(%gpu_root() + "tests/support.sci", -1);

start = ["exec(%gpu_root() + ""tests/whole_numbers.sci"", -1);"
         "function count = refused_builds(), s = gpuStats(); count = driver_count(""clBuildProgram"") - s.compiles - s.cache_hits; endfunction"];

// These cards have no tensor instructions for doubles, or slow ones, so none are tried.
on_posed_device("ada", [start
"sweep_products(whole, gpuArray, ""P(A)*P(B)"", [1411 1350 1303]);"
"assert_checkequal(refused_builds(), 0);"]);
on_posed_device("turing", [start
"sweep_products(whole, t_single, [""P(A)*P(B'''')''''"", ""P(A'''')''''*P(B)""], [601 590 131]);"
"assert_checkequal(refused_builds(), 0);"]);
on_posed_device("ampere", [start
"sweep_products(gaussian, gpuArray, [""P(A)*P(B)"", ""P(A'''')''''*P(B'''')''''""], [130 67 35; 33 40 1501]);"
"assert_checkequal(refused_builds(), 0);"]);

// This one has them. Its compiler refuses them once, and is not asked again.
on_posed_device("a100", [start
"sweep_products(whole, gpuArray, ""P(A)*P(B)"", [130 67 35; 33 40 1501]);"
"assert_checkequal(refused_builds(), 1);"]);

// A result that nearly fills the largest buffer needs no room beside it.
on_posed_device("weak", [start
"[A, B] = (whole(4090, 50), whole(50, 4090)); [a, b] = (gpuArray(A), gpuArray(B));"
"check_product(""a*b"", a*b, A, B);"
"sweep_products(gaussian, gpuArray, ""P(A)*P(B)"", [130 67 35]);"]);
