<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuZeros">
<refnamediv><refname>gpuZeros</refname><refpurpose>Makes a matrix of zeros on the GPU.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>G = gpuZeros(m, n, ...)
G = gpuZeros(A)
G = gpuZeros(..., "single")
</synopsis>
</refsection>
<refsection><title>Description</title>
<para>As with <literal>zeros</literal>, give one number for each dimension, or one matrix whose size is to be used. So <literal>gpuZeros(3)</literal> is 1x1.
Nothing is copied from the host. If <literal>G</literal> is a GPU matrix, <literal>zeros(G)</literal> also gives a GPU matrix.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">G = gpuZeros(2, 3);
G(:, 2) = 1;
assert_checkequal(gpuGet(G), [0, 1, 0; 0, 1, 0]);
</programlisting>
<para>See also <link linkend="gpuOnes">gpuOnes</link>, <link linkend="gpuEye">gpuEye</link>, <link linkend="gpuRand">gpuRand</link>.</para>
</refsection>
</refentry>
