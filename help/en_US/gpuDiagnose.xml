<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuDiagnose">
<refnamediv><refname>gpuDiagnose</refname><refpurpose>Tries every device and says what is wrong.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>report = gpuDiagnose()
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>gpuDiagnose</literal> checks the OpenCL loader, each driver and each device step by step, and prints what failed and what to do.
<literal>report.ok</literal> is true if some device works. Troubleshooting (<literal>docs/troubleshooting.md</literal>) describes the other fields and the
messages.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">assert_checktrue(gpuDiagnose().ok);
</programlisting>
<para>See also <link linkend="gpuDevices">gpuDevices</link>, <link linkend="gpuReset">gpuReset</link>.</para>
</refsection>
</refentry>
