<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="isGpuArray">
<refnamediv><refname>isGpuArray</refname><refpurpose>Tells whether a value is a GPU matrix.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>answer = isGpuArray(x)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para>The answer is true for a dense or sparse GPU matrix. It is false for anything else, including a kernel, an image and a
list that holds a GPU matrix.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">G = gpuArray([1, 2, 3]);
assert_checktrue(isGpuArray(G + 1));
assert_checkfalse(isGpuArray(G(2)));    // a single element is a regular scalar
</programlisting>
<para>See also <link linkend="gpuArray">gpuArray</link>.</para>
</refsection>
</refentry>
