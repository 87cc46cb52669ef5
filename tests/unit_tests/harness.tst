// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// The checks that the other tests rely on fail when they should.
exec(%gpu_root() + "tests/support.sci", -1);

r = 1;
version = string(getversion("scilab")(1));
check_on_device(["r = P(1) + 1"; "refused: r = P([1 2]) + [1 2 3]"; "refused by 5, " + version + ": r = P(1)(2)"; "refused by 5: r = P(1)"]);
for line = ["r = P([1 2]) + [1 2 3]"; "r = P(1"; "r = P(unknown)"; "x = P(1)"; "r = isGpuArray(P(1))"; "refused: r = P(1)"; "refused: r = P(1"
            "refused: r = unknown(P(1))"; "refused: x = P(1)"; "refused by 5: r = P(1)(2)"; "refused: r = 1:2; r = r(3 - isGpuArray(P(1)))"]'
    assert_checktrue(t_compare(line, gpuArray, 0, %f) <> "");
end

lines = "r = P(1:3)(" + string(2:4) + ")";
assert_checkequal(mark_refusals(lines, 0.6), ["", "", "refused: "] + lines);
check_error("mark_refusals(lines, 0.7)", "Scilab refuses 1 of 3 lines");
for line = ["r = P(1", "r = P(unknown)", "x = P(1)"]
    check_error("mark_refusals([lines, line], 0.1)", "is mistyped");
end
