// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);

for pose = ["weak", "weak,no-doubles"]
    on_posed_device(pose, "exec(%gpu_root() + ""tests/faults/weak_device.sce"", -1)");
end
on_posed_device("weak,no-doubles", "exec(%gpu_root() + ""tests/faults/no_doubles.sce"", -1)");
on_posed_device("discrete", "exec(%gpu_root() + ""tests/unit_tests/kernels.tst"", -1)");
on_posed_device("no-images", ["check_error(""gpuImage(ones(2, 2))"", ""has no 2-D images"");"
                              "check_error(""gpuImage(ones(2, 2, 2))"", ""has no 3-D images"");"]);

// An image takes its share of the budget.
on_posed_device("plain", ["I = gpuImage(rand(500, 500));"
                          "check_error(""gpuArray(rand(500, 500))"", ""2000000 bytes asked, 1000000 used, 1500000 available"");"
                          "clear I; G = gpuArray(rand(500, 500));"], "SCIGPU_MEMORY_LIMIT=2500000");
