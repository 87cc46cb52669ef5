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
<para>It is never required, since memory goes back with the last variable. Unlike <literal>clear</literal>, it also releases every unmodified
copy, such as <literal>H</literal> after <literal>H = G</literal>, or a member of a list. Using one of them later is an error that says it was freed.</para>
<para>Results computed from <literal>G</literal> stay right. Freeing twice, or freeing a regular value, does nothing.</para>
<para>It gives a 0 for each argument if asked, so <literal>G = gpuFree(G)</literal> works as in sciGPGPU. Otherwise it gives nothing, and leaves <literal>ans</literal> alone.</para>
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
