// The name and then the marks of each variable in a file that held GPU values when it was saved.
function pairs = %gpu_read_marks(path)
    pairs = list();
    if ~hdf5_is_file(path) then return; end
    hdf5 = h5open(path, "r");
    if h5exists(hdf5, "/", "scigpu_format") then
        contents = h5ls(hdf5, "/");
        for name = contents(contents(:, 2) <> "attribute", 1)'
            [marks, number] = ([], 1);
            while h5exists(hdf5, "/" + name, msprintf("scigpu_%d", number))
                marks = [marks; h5readattr(hdf5, "/" + name, msprintf("scigpu_%d", number))(:)];
                number = number + 1;
            end
            if number > 1 then pairs($+1) = name; pairs($+1) = marks; end
        end
    end
    h5close(hdf5);
endfunction
