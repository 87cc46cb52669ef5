<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuReset">
<refnamediv><refname>gpuReset</refname><refpurpose>Releases everything on the devices and starts afresh.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>gpuReset()
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>gpuReset</literal> releases every matrix, kernel and image on all devices. Using one of them later is an error. The next GPU
operation starts the device again, so <literal>gpuReset</literal> is the way to recover from a driver fault.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">G = gpuArray([1, 2, 3]);
gpuReset();
assert_checkequal(gpuStats().matrices, 0);
</programlisting>
<para>See also <link linkend="gpuDiagnose">gpuDiagnose</link>, <link linkend="gpuFree">gpuFree</link>.</para>
</refsection>
</refentry>
