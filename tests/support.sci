// Shared by the tests. A line of code is run twice, with P as the identity and with P as gpuArray,
// and its variable r is compared: plain Scilab is always the source of the expected value.
// Scilab functions see their caller's variables, so a line may use the test's own, and the names
// here start with t_.

function A = t_identity(A)
endfunction

function G = t_single(A)
    if type(A) == 1 then G = gpuArray(A, "single"); else G = gpuArray(A); end
endfunction

function [t_result, t_failure] = t_run(t_line, P)
    [t_result, t_failure] = ([], "");
    if execstr(t_line + ";", "errcatch") <> 0 then
        t_failure = strcat(lasterror(), " ");
    elseif exists("r", "local") then
        t_result = r;
    else
        t_failure = "The line does not set r.";
    end
endfunction

// Whether plain Scilab's failure is the fault of the line's text rather than of its values.
// Some of Scilab's macros miss a variable of their own when an argument is left out.
function mistyped = t_is_mistyped(line, failure)
    [first, last, whole, name] = regexp(failure, "/Undefined variable: *([%\w]+)/", "o");
    lacks_name = first <> [] && regexp(line, "/(?<![%\w""])" + name(1) + "(?!\w| = )/", "o") <> [];
    mistyped = lacks_name | grep(failure, ["syntax error", "Error: ", "does not set r"]) <> [];
endfunction

// Why two regular values differ, or "". Each element must be within the relative tolerance, plus
// a hundredth of it times the largest element.
function why = t_difference(got, want, tolerance)
    why = "";
    if typeof(got) <> typeof(want) then
        why = typeof(got) + " instead of " + typeof(want);
    elseif ~isequal(size(got), size(want)) then
        why = "size " + sci2exp(size(got)) + " instead of " + sci2exp(size(want));
    elseif typeof(want) == "list" then
        for k = 1:length(want)
            why = t_difference(got(k), want(k), tolerance);
            if why <> "" then why = "item " + string(k) + ": " + why; return; end
        end
    elseif type(want) <> 1 then
        if ~isequal(got, want) then why = "other values"; end
    elseif isreal(got) <> isreal(want) then
        why = ["complex instead of real", "real instead of complex"](1 + isreal(got));
    elseif ~isempty(want) then
        magnitude = repmat(abs(want(:)), 2, 1);
        got = [real(got(:)); imag(got(:))];
        want = [real(want(:)); imag(want(:))];
        magnitude(isnan(magnitude) | isinf(magnitude)) = 0;
        near = abs(got - want) <= tolerance * (magnitude + max(magnitude) / 100);
        k = find(~(got == want | (isnan(got) & isnan(want)) | near), 1);
        if k <> [] then why = msprintf("part %d is %.17g instead of %.17g", k, got(k), want(k)); end
    end
endfunction

// A line that Scilab refuses begins "refused: ". One that only some versions refuse names their
// first numbers, as in "refused by 6, 2024: ".
function [code, is_refused, is_always] = t_unmark(line)
    [first, last, mark] = regexp(line, "/^refused( by [0-9, ]+)?: /", "o");
    [code, is_refused, is_always] = (line, %f, %f);
    if first == [] then return; end
    code = part(line, last + 1:length(line));
    is_always = mark == "refused: ";
    is_refused = is_always || or(tokens(mark, [" ", ",", ":"]) == string(getversion("scilab")(1)));
endfunction

// For lines made by crossing types and operations, of which Scilab refuses some: marks those.
// None may be mistyped, and at least a share of them must succeed.
function t_lines = mark_refusals(t_lines, t_share)
    t_warnings = warning("query");
    warning("off");
    t_failures = emptystr(t_lines);
    for t_k = 1:size(t_lines, "*")
        [t_unused, t_failure] = t_run(t_lines(t_k), t_identity);
        t_failures(t_k) = t_failure;
    end
    warning(t_warnings);
    t_refused = find(t_failures <> "");
    for t_k = t_refused
        if t_is_mistyped(t_lines(t_k), t_failures(t_k)) then error(t_lines(t_k) + " is mistyped: " + t_failures(t_k)); end
        t_lines(t_k) = "refused: " + t_lines(t_k);
    end
    if length(t_refused) > (1 - t_share) * size(t_lines, "*") then
        error(msprintf("Scilab refuses %d of %d lines, such as %s", length(t_refused), size(t_lines, "*"), t_lines(t_refused(1))));
    end
endfunction

// Why a line fails, or "". It must give Scilab's result on the GPU or, if it is so marked, be refused by both.
function t_why = t_compare(t_line, t_put, t_tolerance, t_on_device)
    [t_line, t_is_refused, t_is_always] = t_unmark(t_line);
    [t_want, t_refusal] = t_run(t_line, t_identity);
    // An older Scilab may well lack a name.
    if t_refusal <> "" && (~t_is_refused || (t_is_always && t_is_mistyped(t_line, t_refusal))) then
        t_why = "fails in plain Scilab: " + t_refusal;
        return
    elseif t_is_refused & t_refusal == "" then
        t_why = "marked as refused, but Scilab takes it";
        return
    end
    t_host_calls = gpuStats().host_calls;
    [t_got, t_why] = t_run("r = []; " + t_line + "; r = gpuGet(r)", t_put);
    if t_is_refused then
        if t_why == "" then
            t_why = "no error, but Scilab gives: " + t_refusal;
        elseif grep(t_why, ["%gpu_", "_gpu ", "Internal error", "OpenCL", "compile", "device memory"]) == [] then
            t_why = "";
        end
    elseif t_why == "" then
        t_why = t_difference(t_got, t_want, t_tolerance);
        if t_why == "" & t_on_device & gpuStats().host_calls > t_host_calls then t_why = "ran on the host"; end
    end
endfunction

function t_report(t_failures, t_lines)
    if t_failures == [] then return; end
    mprintf("%s\n", t_failures);
    error(msprintf("%d of %d lines fail.", size(t_failures, 1) / 2, size(t_lines, "*")));
endfunction

function t_check(t_lines, t_put, t_tolerance, t_on_device)
    t_warnings = warning("query");
    warning("off");
    t_failures = [];
    for t_line = t_lines(:)'
        t_why = t_compare(t_line, t_put, t_tolerance, t_on_device);
        if t_why <> "" then t_failures = [t_failures; t_line; "    " + t_why]; end
    end
    warning(t_warnings);
    t_report(t_failures, t_lines);
endfunction

// Scilab's answer, with no host call.
function check_on_device(t_lines, t_tolerance)
    if argn(2) < 2 then t_tolerance = 1e-12; end
    t_check(t_lines, gpuArray, t_tolerance, %t);
endfunction

// Scilab's answer to single precision, with no host call.
function check_in_single(t_lines, t_tolerance)
    if argn(2) < 2 then t_tolerance = 2e-5; end
    t_check(t_lines, t_single, t_tolerance, %t);
endfunction

// Scilab's answer, wherever it is computed.
function check_anywhere(t_lines)
    t_check(t_lines, gpuArray, 1e-12, %f);
endfunction

// Scilab's answer, and Scilab's very error, under gpuAuto with every matrix placed. P changes nothing.
function check_under_auto(t_lines)
    [t_warnings, t_setting, t_failures] = (warning("query"), getenv("SCIGPU_AUTO_ALL", ""), []);
    warning("off");
    setenv("SCIGPU_AUTO_ALL", "1");
    for t_line = t_lines(:)'
        [t_code, t_is_refused] = t_unmark(t_line);
        [t_want, t_refusal] = t_run(t_code, t_identity);
        gpuAuto("on");
        [t_got, t_why] = t_run(t_code, t_identity);
        gpuAuto("off");
        if (t_refusal <> "") <> t_is_refused then
            t_why = "wrongly marked: " + t_refusal;
        elseif t_why == t_refusal then
            t_why = t_difference(t_got, t_want, 1e-12);
        else
            t_why = "the error is [" + t_why + "] instead of [" + t_refusal + "]";
        end
        if t_why <> "" then t_failures = [t_failures; t_line; "    " + t_why]; end
    end
    setenv("SCIGPU_AUTO_ALL", t_setting);
    warning(t_warnings);
    t_report(t_failures, t_lines);
endfunction

// Each row has code that makes a matrix M, and then an expression. That must give the same bits whether M has
// been left pending, computed on the way to something else, or materialised.
function check_history(t_lines)
    for t_k = 1:size(t_lines, 1)
        t_results = list();
        for t_between = ["", "t_sum = sum(M); t_sum = sum(M .* M)", "gpuSync()"]
            [t_result, t_failure] = t_run(strcat([t_lines(t_k, 1), t_between, "r = gpuGet(" + t_lines(t_k, 2) + ")"], "; "), gpuArray);
            assert_checkequal(t_failure, "");
            t_results($+1) = t_result;
        end
        if ~isequal(t_results(1), t_results(2), t_results(3)) then error("Other bits from " + strcat(t_lines(t_k, :), "; ")); end
    end
endfunction

// The code must fail with a message that contains the text.
function check_error(t_code, t_text)
    if execstr(t_code, "errcatch") == 0 then error("No error from: " + t_code); end
    t_message = strcat(lasterror(), " ");
    if strindex(t_message, t_text) == [] then error("From " + t_code + ": " + t_message); end
endfunction

// How much each field of gpuStats grows while the code runs. Its variables are dropped afterwards.
function t_cost = cost_of(t_code)
    t_before = gpuStats();
    execstr(t_code + ";");
    t_cost = gpuStats();
    for t_field = fieldnames(t_cost)'
        t_cost(t_field) = t_cost(t_field) - t_before(t_field);
    end
endfunction

// The status and the output of code run in a new Scilab. `settings` is a row of NAME=value pairs for
// its environment, which may end with a command to run it under.
function [status, output] = in_plain_scilab(code, settings)
    if argn(2) < 2 then settings = []; end
    quoted = "''" + strsubst([settings, %gpu_root() + "etc/run-scilab", tempname(), tempname()], "''", "''\''''") + "''";
    [script, log_file] = (part(quoted($-1), 2:$-1), part(quoted($), 2:$-1));
    mputl(code(:), script);
    status = host("env " + strcat(quoted(1:$-1), " ") + " > " + quoted($) + " 2>&1");
    output = mgetl(log_file);
endfunction

// The same with the toolbox loaded, and the output first.
function [output, status] = in_new_scilab(code, settings)
    if argn(2) < 2 then settings = []; end
    [status, output] = in_plain_scilab(["exec(" + sci2exp(%gpu_root() + "loader.sce") + ", -1);"; code(:)], settings);
endfunction

// As in_new_scilab, on PoCL posing as another device (see tests/driver/run), with these functions
// and those of tests/driver/driver.sci. The code must succeed. A package has no test driver.
function output = on_posed_device(pose, code, settings)
    if ~isdir(%gpu_root() + "tests/driver") then
        output = "Left out of a package: a device posing as " + pose;
        mprintf("%s\n", output);
        return
    end
    if argn(2) < 3 then settings = []; end
    helpers = "exec(%gpu_root() + ""tests/" + ["support.sci"; "driver/driver.sci"] + """, -1);";
    [output, status] = in_new_scilab([helpers; code(:)], [settings, %gpu_root() + "tests/driver/run", pose]);
    if status <> 0 then
        mprintf("%s\n", [output; ""]);
        error(msprintf("Status %d on a device posing as %s.", status, pose));
    end
endfunction

// The setting that puts the test driver in front of all libraries. LD_PRELOAD takes no path with a space.
function setting = preloaded_driver()
    link_name = TMPDIR + "/libtestdriver.so";
    host("ln -sf """ + %gpu_root() + "build/libtestdriver.so"" " + link_name);
    setting = "LD_PRELOAD=" + link_name;
endfunction

// Runs code under gpuAuto, and returns a row for each loop in the profile: its place, its reason and its count.
function t_loops = loops_of(t_code, t_compiles_all)
    t_setting = getenv("SCIGPU_AUTO_ALL", "");
    setenv("SCIGPU_AUTO_ALL", string(bool2s(argn(2) < 2 || t_compiles_all)));
    gpuAuto("on");
    gpuProfile("start");
    execstr(t_code + ";", "errcatch");
    gpuProfile("stop");
    gpuAuto("off");
    setenv("SCIGPU_AUTO_ALL", t_setting);
    [t_steps, t_loops] = (gpuProfile(), []);
    for t_k = 1:size(t_steps, "*")
        t_step = t_steps(t_k);
        if t_step.kind == "loop" then t_loops = [t_loops; t_step.name, t_step.reason, string(t_step.count)]; end
    end
endfunction

// Each line gives Scilab's result or error under gpuAuto, and some of its rounds run in this place.
function check_loops(t_place, t_lines)
    check_under_auto(t_lines);
    for t_line = t_lines(:)'
        t_loops = loops_of(t_unmark(t_line));
        if ~or(t_loops(:, 1) == t_place) then error([t_line; "No round ran in the " + t_place + ": " + sci2exp(t_loops)]); end
    end
endfunction

// Runs checks in a Scilab that has no OpenCL driver.
function without_device(t_code)
    [t_output, t_status] = in_new_scilab(["exec(%gpu_root() + ""tests/support.sci"", -1);"; t_code], "OCL_ICD_VENDORS=" + TMPDIR + "/none");
    if t_status <> 0 then mprintf("%s\n", t_output); end
    assert_checkequal(t_status, 0);
endfunction
