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
<para>There is one result for each argument. Single precision widens exactly to double. A regular value passes through, and
lists, typed lists, structs and cells are converted member by member. An image from <link linkend="gpuImage">gpuImage</link> gives its pixels.</para>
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
