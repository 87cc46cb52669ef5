// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// Where versions of Scilab differ, the running one decides, whether it answers or refuses.
exec(%gpu_root() + "tests/support.sci", -1);

operators = ["+" "-" ".*" "./" ".\" ".^" "==" "<>" "<" ">" "<=" ">=" "&" "|"];
[a, H, b] = (1:5, ones(2, 2, 2), [%t %f]);
varying = ["P([1 2]) " + operators + " [3; 4]", "P(int8([1 2])) " + operators + " [3; 4]", "diff(P(b))", "diff(P(a), 1, int8(2))", ..
    "isreal(P(complex([1 2], [0 %nan])), 1)", "P(a) ^ 2", "P(b) + eye()"];
for code = "r = " + varying
    [unused, refusal] = t_run(code, t_identity);
    check_anywhere(["", "refused: "](1 + (refusal <> "")) + code);
end

// On these, versions agree.
check_anywhere(["r = P(a)(0:-1:1)"; "r = kron(P(H), [1 2])"; "r = P([]) == eye()"]);
check_anywhere("refused: " + [
    "r = P(a)(5:-2:0)"; "r = P(a); r = r(1, $:-2:0)"; "r = P(a); r(5:-2:0) = 0"; "r = P(a); r(5:-2:0) = []"
    "r = repmat(P(a), int8(2), 1)"; "r = repmat(P(a), [1 2; 1 1])"; "r = matrix(P(a), int8(5), -1)"; "r = flipdim(P(a), int8(2), 1)"
    "r = diff(P(a), int8(1))"; "r = erfinv(P(H) / 2)"; "r = bitset(P(H), 2)"; "r = max(P(a), [3; 4])"
    "r = P(b) .\ %i"; "r = P(b) .\ []"; "r = P(b) .^ []"; "r = P(int8(a)) - eye()"
]);

// One operator's expanding says nothing of another's, nor of other types.
for operator = "a " + operators + " b"
    %gpu_configure("expands " + operator, bool2s(operator == "a - b"));
    %gpu_configure("expands any type in " + operator, 0);
end
row = gpuArray([1 2]);
assert_checkequal(gpuGet(row - [3; 4]), [1 2; 1 2] - [3 3; 4 4]);
assert_checkequal(list(row <> [1; 2], row == [1; 2]), list(%t, %f));
for code = ["row + [3; 4]" "row < [3; 4]" "row - [1 2 3]" "max(row, [3; 4])"]
    assert_checktrue(execstr(code, "errcatch") <> 0);
end
assert_checkequal(cost_of("execstr(""int8(row) - [3; 4]"", ""errcatch"")").host_calls, 1);
