<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuGet">
<refnamediv><refname>gpuGet</refname><refpurpose>Copies GPU matrices back to regular ones.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>A = gpuGet(G)
[A, B, ...] = gpuGet(G, H, ...)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>gpuGet</literal> returns one result for each argument. It converts single precision to double without changing the values, and
returns a regular value unchanged. In a list, typed list, struct or cell, it converts each member. For an image from
<link linkend="gpuImage">gpuImage</link>, it returns the matrix of pixel values.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">state.u = gpuArray([1, 2, 3]) * 2;
state.name = "doubled";
state = gpuGet(state);
assert_checkfalse(isGpuArray(state.u));
</programlisting>
<para>See also <link linkend="gpuArray">gpuArray</link>.</para>
</refsection>
</refentry>
