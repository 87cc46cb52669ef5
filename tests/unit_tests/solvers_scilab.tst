// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
exec(%gpu_root() + "tests/support.sci", -1);
exec(%gpu_root() + "tests/scilab_tests.sci", -1);

names = ["chol" "det" "inv" "lsq" "lu" "qr" "expm" "cov"];
check_scilab_tests("linear_algebra", ["chol" "inv" "lsq" "lu"], names);
check_scilab_tests("statistics", ["cov" "bug_16038"], names);
if getenv("SCIGPU_THOROUGH", "") <> "" then
    bugs = "bug_" + ["10281" "10921" "12121" "12138" "14109" "14223" "15248" "15321" "15580" "4405" "7109"];
    check_scilab_tests("linear_algebra", ["det" "qr" bugs], names);
    check_scilab_tests("core", ["LU" "QR" "mat_functions"], names);
end

// An operator cannot be hidden, but these two tests divide in one place only.
for each = ["leftmatrixdiv" "x=A\B" "x=gpuGet(gpuArray(A)\B)"; "rdiv" "x=A/B" "x=gpuGet(A/gpuArray(B))"]'
    original = SCI + "/modules/linear_algebra/tests/unit_tests/" + each(1) + ".tst";
    changed = tempname();
    mputl(strsubst(mgetl(original), each(2), each(3)), changed);
    launches = gpuStats().launches;
    assert_checkequal([t_verdict(original), t_verdict(changed)], ["", ""]);
    assert_checktrue(gpuStats().launches > launches);
end
