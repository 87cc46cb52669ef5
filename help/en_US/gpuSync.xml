<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuSync">
<refnamediv><refname>gpuSync</refname><refpurpose>Computes pending results and waits for the device.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>gpuSync()
gpuSync(G, ...)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para>An operation on a GPU matrix returns at once, and its result stays pending (not computed) until its values are needed.
<literal>gpuSync</literal> computes the given matrices and waits until the device is idle. With no argument, it computes every pending
matrix that a variable holds.</para>
<para>Call <literal>gpuSync</literal> before <literal>tic</literal> and before <literal>toc</literal>. You never need it to get correct results. Inside a loop it can slow the
program, because operations before and after it cannot be combined into one kernel.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">x = gpuRand(1000, 100);
gpuSync(); tic();
y = exp(-x .^ 2);
gpuSync(y); seconds = toc()
</programlisting>
<para>See also <link linkend="gpuProfile">gpuProfile</link>.</para>
</refsection>
</refentry>
