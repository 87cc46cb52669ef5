<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuTrim">
<refnamediv><refname>gpuTrim</refname><refpurpose>Gives cached device memory back to the driver.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>gpuTrim()
</synopsis>
</refsection>
<refsection><title>Description</title>
<para>The toolbox keeps released memory, the set-up data of Fourier transforms, factorisations and copies of regular variables
on the device in order to reuse them. <literal>gpuTrim</literal> releases all of these, so that other programs can use the memory. Your
GPU matrices are not affected.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">G = gpuArray(rand(100, 100));
clear G
gpuTrim();
assert_checkequal(gpuStats().cached, 0);
</programlisting>
<para>See also <link linkend="gpuStats">gpuStats</link>, <link linkend="gpuFree">gpuFree</link>.</para>
</refsection>
</refentry>
