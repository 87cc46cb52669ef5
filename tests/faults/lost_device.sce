// After a fault every use gives its code, until gpuReset. The script ends with a lost device.

for first_use = ["gpuSync()", "sum(G)", "gpuGet(G)", "gpuArray(1:1000)", "gpuGet(gpuLaunch(k, 1, G))"]
    G = gpuArray(1:4);
    pending = G + 1;
    [k, I] = (gpuKernel("kernel void k(global double *x) {}", "k"), gpuImage(G));
    driver_set("lose", -9999);
    for use = [first_use, "G + 1", "gpuGet(pending)", "gpuZeros(2, 2)", "gpuSync()", "gpuLaunch(k, 1, 1)", "gpuGet(I)", "gpuDevice()"]
        check_error(use, "failed with code -9999");
        check_error(use, "gpuReset()");
    end
    gpuFree(pending);
    gpuReset();
    assert_checkequal([driver_objects(), gpuStats().matrices, gpuStats().used], zeros(1, 9));
    fresh = gpuArray(5:8);
    for use = ["G + 1", "gpuLaunch(k, 1, 1)", "gpuGet(I)"], check_error(use, "gpuReset has released it"); end
    assert_checkequal(sum(fresh), 26);
end

// A launch that fails within a long run of them never leaves a wrong result.
k = gpuKernel("kernel void k(global double *x) { *x += 1; }", "k");
driver_fail("clEnqueueNDRangeKernel", 100, 2, -6);
check_error("U = 0; for n = 1:200, U = gpuLaunch(k, 1, U); end; gpuGet(U)", "code -6");
driver_fail("*", 0, 0, 0);
gpuReset();
fresh = gpuArray(5:8);

driver_set("lose", -5);
check_error("sum(fresh)", "code -5");
