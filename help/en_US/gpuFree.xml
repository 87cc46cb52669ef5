<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuFree">
<refnamediv><refname>gpuFree</refname><refpurpose>Releases GPU matrices now.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>gpuFree(G, ...)
[G, ...] = gpuFree(G, ...)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para>You never have to call <literal>gpuFree</literal>, because memory is released when no variable holds the matrix any more. Unlike <literal>clear</literal>,
<literal>gpuFree(G)</literal> also frees every unmodified copy of <literal>G</literal>, such as <literal>H</literal> after <literal>H = G</literal>, or a copy stored in a list. Using such
a copy later raises an error that says it was freed.</para>
<para>Results computed from <literal>G</literal> stay valid. Freeing a matrix twice, or freeing a regular value, does nothing.</para>
<para>If you assign its results, <literal>gpuFree</literal> returns 0 for each argument, so <literal>G = gpuFree(G)</literal> works as in sciGPGPU. Otherwise it
returns nothing and does not change <literal>ans</literal>.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">G = gpuArray([1, 2, 3]);
H = G + 1;
gpuFree(G);
assert_checkequal(gpuGet(H), [2, 3, 4]);
</programlisting>
<para>See also <link linkend="gpuTrim">gpuTrim</link>, <link linkend="gpuScope">gpuScope</link>, <link linkend="gpuStats">gpuStats</link>.</para>
</refsection>
</refentry>
