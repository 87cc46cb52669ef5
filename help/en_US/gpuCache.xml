<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuCache">
<refnamediv><refname>gpuCache</refname><refpurpose>Shows or empties the cache of compiled kernels.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>s = gpuCache()
s = gpuCache("clear")
</synopsis>
</refsection>
<refsection><title>Description</title>
<para>The toolbox keeps each compiled kernel on disk, so that later Scilab sessions need not compile it again. <literal>s</literal> has the
fields <literal>folder</literal>, <literal>entries</literal> and <literal>bytes</literal>. With <literal>"clear"</literal>, <literal>gpuCache</literal> empties the cache before it returns <literal>s</literal>. Set the
environment variable <literal>SCIGPU_CACHE_DIR</literal> to use another folder.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">s = gpuCache();
mprintf("%d kernels in %s\n", s.entries, s.folder);
</programlisting>
<para>See also <link linkend="gpuKernel">gpuKernel</link>, <link linkend="gpuStats">gpuStats</link>.</para>
</refsection>
</refentry>
