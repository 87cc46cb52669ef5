<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuScope">
<refnamediv><refname>gpuScope</refname><refpurpose>Runs a function on the GPU, with regular matrices going in and coming out.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>[Y, ...] = gpuScope(f, X, ...)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>gpuScope</literal> puts each argument that is a double matrix of 4096 elements or more on the GPU, and calls <literal>f(X, ...)</literal>. It
passes the other arguments, such as sizes, options, masks and containers, unchanged. <literal>f</literal> runs as under
<link linkend="gpuAuto">gpuAuto</link>, so the matrices that it makes can go to the GPU too. The results are copied back as by
<link linkend="gpuGet">gpuGet</link>.</para>
<para>Everything that the call put on the device is then released, even after an error, unless something such as a global
variable still holds it. <literal>f</literal> may itself call <literal>gpuScope</literal>.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">function [y, peak] = rectify(x, gain)
    y = gain * abs(x);
    peak = max(y);
endfunction
[y, peak] = gpuScope(rectify, -5000:10, 2);
assert_checkequal(peak, 10000);
</programlisting>
<para>See also <link linkend="gpuArray">gpuArray</link>, <link linkend="gpuFree">gpuFree</link>.</para>
</refsection>
</refentry>
