<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuArray">
<refnamediv><refname>gpuArray</refname><refpurpose>Puts a matrix on the GPU.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>G = gpuArray(A)
G = gpuArray(A, precision)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>A</literal> is a real, complex, boolean or integer matrix of any number of dimensions, or a GPU matrix. <literal>A</literal> may also be sparse,
but only products and a few other functions of a sparse matrix run on the device.</para>
<para><literal>precision</literal> is <literal>"single"</literal> or <literal>"double"</literal>, and converts <literal>A</literal> to floating point of that precision. Without it, <literal>G</literal> has
the type of <literal>A</literal>.</para>
<para>An operation with a GPU operand gives a GPU matrix, so everything that you compute from <literal>G</literal> is on the GPU too.
<literal>typeof(G)</literal> and <literal>type(G)</literal> give the same answers as for a regular matrix; use <link linkend="isGpuArray">isGpuArray</link> to tell the two
apart. The memory is released when no variable holds the matrix any more.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">x = gpuArray(linspace(0, %pi, 1001));
y = sin(x) .^ 2;
assert_checkalmostequal(sum(y), 500);
</programlisting>
<para>See also <link linkend="gpuGet">gpuGet</link>, <link linkend="gpuScope">gpuScope</link>, <link linkend="gpuZeros">gpuZeros</link>.</para>
</refsection>
</refentry>
