<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuKernel">
<refnamediv><refname>gpuKernel</refname><refpurpose>Compiles your own OpenCL C kernel.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>k = gpuKernel(source, name)
k = gpuKernel(source, name, options)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>source</literal> is a string, a column of lines or a file name. <literal>name</literal> is the name of a kernel function in that source.
<literal>options</literal> are passed to the compiler, as in <literal>"-DN=8"</literal>. A build error shows the compiler's log.
Kernels and images (<literal>docs/kernels.md</literal>) has the details.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">source = "kernel void fill(global int *y) { y[get_global_id(0)] = VALUE; }";
fill = gpuKernel(source, "fill", "-DVALUE=7");
assert_checkequal(gpuGet(gpuLaunch(fill, 2, int32([0, 0]))), int32([7, 7]));
</programlisting>
<para>See also <link linkend="gpuLaunch">gpuLaunch</link>, <link linkend="gpuCache">gpuCache</link>.</para>
</refsection>
</refentry>
