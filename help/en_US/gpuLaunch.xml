<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuLaunch">
<refnamediv><refname>gpuLaunch</refname><refpurpose>Runs a kernel from gpuKernel.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>[Y, ...] = gpuLaunch(k, range, X, ...)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>range</literal> is a row of one to three global sizes: the number of work-items (parallel runs of the kernel) along each
dimension. An optional second row gives the size of a work-group. After <literal>range</literal> comes one argument for each of the
kernel's parameters. Matrices may be regular or on the GPU, and scalars are converted to the parameter's type.
Kernels and images (<literal>docs/kernels.md</literal>) lists the types.</para>
<para><literal>gpuLaunch</literal> returns a GPU matrix for each <literal>global</literal> pointer parameter that is not <literal>const</literal>, in the order of the
parameters. The variables that you pass keep their values.</para>
<para>Nothing checks that a kernel stays within its matrices, or that it ever ends.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">source = ["kernel void scale(double a, global double *x) {"
          "    x[get_global_id(0)] *= a;"
          "}"];
y = gpuLaunch(gpuKernel(source, "scale"), 3, 10, [1, 2, 3]);
assert_checkequal(gpuGet(y), [10, 20, 30]);
</programlisting>
<para>See also <link linkend="gpuKernel">gpuKernel</link>, <link linkend="gpuImage">gpuImage</link>.</para>
</refsection>
</refentry>
