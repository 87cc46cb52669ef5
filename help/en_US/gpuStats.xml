<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuStats">
<refnamediv><refname>gpuStats</refname><refpurpose>Counts the memory in use and the work done.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>s = gpuStats()
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>s</literal> is a struct. Its counts cover all devices.</para>
<informaltable border="1">
<tr>
<td><emphasis>Field</emphasis></td>
<td><emphasis>Meaning</emphasis></td>
</tr>
<tr>
<td><literal>matrices</literal></td>
<td>GPU matrices that exist now, and placed matrices that the host has no copy of</td>
</tr>
<tr>
<td><literal>used</literal></td>
<td>Bytes of device memory in use now</td>
</tr>
<tr>
<td><literal>cached</literal></td>
<td>Bytes kept for reuse, which <link linkend="gpuTrim">gpuTrim</link> gives back</td>
</tr>
<tr>
<td><literal>launches</literal></td>
<td>Kernels run so far</td>
</tr>
<tr>
<td><literal>compiles</literal></td>
<td>Kernels compiled from source so far</td>
</tr>
<tr>
<td><literal>cache_hits</literal></td>
<td>Compiled kernels loaded from the disk cache so far</td>
</tr>
<tr>
<td><literal>uploaded</literal>, <literal>downloaded</literal></td>
<td>Bytes copied to the device and from it so far</td>
</tr>
<tr>
<td><literal>host_calls</literal></td>
<td>Calls so far that copied GPU matrices back and ran on the host</td>
</tr>
</informaltable>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">before = gpuStats();
eigenvalues = spec(gpuArray([2, 1; 1, 2]));    // spec has no device version
assert_checkequal(gpuStats().host_calls - before.host_calls, 1);
</programlisting>
<para>See also <link linkend="gpuProfile">gpuProfile</link>.</para>
</refsection>
</refentry>
