// <-- CLI SHELL MODE -->
// <-- NO CHECK REF -->
// grand(G, ...) gives Scilab's numbers, and leaves its generator where Scilab would.
exec(%gpu_root() + "tests/support.sci", -1);

// Each line draws with every law from every model. The state after each draw is part of the result.
function lines = draws(start, models, laws)
    lines = [];
    for law = laws'
        lines = [lines; start + "r = list(grand(P(" + models + "), " + law + ")); r(2) = int64(grand(""getsd""))"];
    end
endfunction

laws = ["""def"""; """unf"", -1.5, 0.1"; """uin"", -3, 2"; """uin"", -7e8, 8e8"; """nor"", 0.3, 1.7"; """exp"", 0.7"];
start = "grand(""setsd"", 7); grand(1, 5, ""def""); ";
// The first two models end on the last word of a block, and of the blocks that a work-group makes.
check_on_device(draws(start, ["zeros(619, 1)"; "zeros(1, 9979)"; "1"; "%i * ones(3, 4, 5)"; "zeros(300, 200)"], laws), 0);
check_on_device(draws("grand(""setsd"", 1); ", "zeros(1, 625)", [laws; """uin"", 4, 4"; """nor"", 2, 0"; """unf"", 1, %inf"]), 0);
in_single = draws(start, "zeros(300, 200)", laws);
check_in_single(in_single);
assert_checkequal(%gpu_precision(grand(gpuZeros(2, 2, "single"), "nor", 0, 1)), "single");

// These states give rare words next: 0, 2^32 - 1, 2^31 and 1, and then a long run of zeros.
rare = "grand(""setsd"", 3); s = grand(""getsd""); s(1) = 1; s(3:" + ["3) = 0"; "3) = 316513203"; "3) = 2148540932"; "3) = 270681289"];
rare = [rare; "grand(""setsd"", 3); s = grand(""getsd""); s(1) = 1; s(3:300) = [316513203; zeros(297, 1)]"] + "; grand(""setsd"", s); ";
on_rare = [draws(rare, "zeros(9, 9)", laws(5)); draws(rare(1:4), "zeros(9, 9)", laws([3 6]))];
check_on_device(on_rare, 0);

// A large matrix takes several batches.
check_on_device(start + "r = grand(P(zeros(2100, 2000)), " + laws([1 6]) + "); r = list(r(1:997:$), max(r), grand(""getsd""))", 0);

// Scilab takes the rest.
check_anywhere(draws(start, "zeros(2, 3)", ["""poi"", 3"; """lgi"""; """nor"", %nan, %nan"; """unf"", %i, 2"]));
check_anywhere(start + ["r = grand(P([]), ""def"")"; "r = grand(P(2), 3, ""def"")"; "r = grand(P(2), ""prm"", 1:4)"]);
grand("setgen", "kiss");
check_anywhere("grand(""setsd"", 1, 2, 3, 4); r = grand(P(zeros(2, 3)), ""nor"", 0, 1)");
grand("setgen", "mt");
G = gpuZeros(1000, 200);
for wrong = ["G, ""nor"", 0, -1", "G, ""nor"", 0", "G, ""exp"", -1", "G, ""unf"", 2, 1", "G, ""uin"", 0.5, 2", "G, ""uin"", 3, 2", ..
             "G, ""uin"", 0, 2^31 - 2", "G, ""exp"", [1 2]", "G, ""exp"", int8(1)", "G > 0, ""def""", "G, ""none"""]
    execstr("grand(" + strsubst(wrong, "G", "gpuGet(G)") + ")", "errcatch");
    check_error("grand(" + wrong + ")", lasterror()(1));
end

// The model is not computed, and few words are sent.
G = gpuZeros(1000, 200) + 1;
cost = cost_of("R = grand(G, ""def"")");
assert_checktrue(cost.launches == 1 & cost.uploaded < 6e4 & cost.downloaded == 0);
cost = cost_of("R = grand(G, ""nor"", 0, 1)");
assert_checktrue(cost.launches == 3 & cost.uploaded < 7e4 & cost.downloaded == 8);

// A call that runs out of memory leaves the generator as it was.
on_posed_device("plain", ["state = grand(""getsd"");"
                          "check_error(""grand(gpuZeros(300, 400), """"exp"""", 1)"", ""memory"");"
                          "assert_checkequal(grand(""getsd""), state);"], "SCIGPU_MEMORY_LIMIT=1100000");
on_posed_device("discrete", "check_on_device(" + sci2exp([in_single; on_rare], 0) + ", 0)");
on_posed_device("weak,no-doubles", "check_in_single(" + sci2exp(in_single, 0) + ")");
