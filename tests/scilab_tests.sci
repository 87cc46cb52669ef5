// Runs Scilab's own tests with GPU matrices. The named functions are hidden behind macros that
// upload each matrix of doubles among the arguments, and fetch the results. It needs support.sci.

function results = t_through_gpu(t_function, t_arguments, t_count)
    global t_device_calls
    for t_k = 1:length(t_arguments)
        if typeof(t_arguments(t_k)) == "constant" then t_arguments(t_k) = gpuArray(t_arguments(t_k)); end
    end
    t_host_calls = gpuStats().host_calls;
    t_names = strcat("t_result" + string(1:max(t_count, 1)), ", ");
    execstr("[" + t_names + "] = t_function(t_arguments(:)); results = gpuGet(list(" + t_names + "));");
    t_device_calls = t_device_calls + (gpuStats().host_calls == t_host_calls);
endfunction

// The error that a test file ends with, or "". Its variables stay in this scope.
function t_failure = t_verdict(t_file)
    // Older tests fail by pausing, which would wait for ever.
    t_protection = funcprot(0);
    deff("pause()", "error(""A check failed."")");
    funcprot(t_protection);
    rand("seed", 0);
    rand("uniform");
    t_status = exec(t_file, "errcatch", -1);
    t_failure = "";
    if t_status <> 0 then
        [t_message, t_status, t_line] = lasterror();
        t_failure = strcat(t_message, " ") + " (line " + string(t_line) + ")";
    end
endfunction

function t_failure = t_verdict_on_gpu(t_file, t_names)
    t_protection = funcprot(0);
    for t_name = t_names(:)'
        execstr("t_own_" + t_name + " = " + t_name);
        deff("varargout = " + t_name + "(varargin)", "varargout = t_through_gpu(t_own_" + t_name + ", varargin, argn(1))");
    end
    funcprot(t_protection);
    t_failure = t_verdict(t_file);
endfunction

// Each test must pass in plain Scilab and on GPU matrices, and the device must have answered some call.
// One that a version of Scilab fails by itself is marked as a refused line is, and must fail alike on both.
// For example: check_scilab_tests("fftw", ["fftw_part1" "bug_5081"], "fft")
function check_scilab_tests(t_module, t_tests, t_names)
    global t_device_calls
    t_device_calls = 0;
    t_failures = [];
    for t_marked = t_tests(:)'
        [t_test, t_fails] = t_unmark(t_marked);
        t_files = SCI + "/modules/" + t_module + "/tests/" + ["unit_tests/" "nonreg_tests/"] + t_test + ".tst";
        t_file = t_files(isfile(t_files));
        if t_file == [] then error("Scilab''s test " + t_test + " is not installed."); end
        t_plain = t_verdict(t_file(1));
        t_gpu = t_verdict_on_gpu(t_file(1), t_names);
        if (t_plain <> "") <> t_fails | t_gpu <> t_plain then
            t_failures = [t_failures; t_test; "    plain: " + t_plain; "    GPU: " + t_gpu];
        end
    end
    if t_failures <> [] then
        mprintf("%s\n", t_failures);
        error("Some of Scilab''s tests do not give the verdict that they should.");
    end
    if t_device_calls == 0 then error("No call in these tests ran on the device."); end
endfunction
