// Notes in a saved file which of a variable's values were on the GPU. An attribute holds under 64 KB.
function %gpu_write_marks(path, name, marks)
    chunk = 60000;
    hdf5 = h5open(path, "r+");
    try
        h5attr(hdf5, "/", "scigpu_format", uint8(3));
        for first = 1:chunk:length(marks)
            h5attr(hdf5, "/" + name, msprintf("scigpu_%d", ceil(first / chunk)), marks(first:min(length(marks), first + chunk - 1)));
        end
    catch
        h5close(hdf5);
        error(msprintf(gettext("%s: Unable to export variable ''%s'' in file ''%s''.\n"), "save", name, path));
    end
    h5close(hdf5);
endfunction
