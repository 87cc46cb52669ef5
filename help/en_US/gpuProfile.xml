<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuProfile">
<refnamediv><refname>gpuProfile</refname><refpurpose>Shows where the time goes.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>gpuProfile("start")
gpuProfile("stop")
gpuProfile("report")
steps = gpuProfile()
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>"start"</literal> clears the record and begins timing, and <literal>"stop"</literal> ends the timing. <literal>"report"</literal> prints a table of the steps,
with the longest first. With no argument, <literal>gpuProfile</literal> returns the rows of that table as structs.</para>
<informaltable border="1">
<tr>
<td><emphasis>Field</emphasis></td>
<td><emphasis>Meaning</emphasis></td>
</tr>
<tr>
<td><literal>kind</literal></td>
<td><literal>"kernel"</literal>, <literal>"upload"</literal>, <literal>"download"</literal>, <literal>"compile"</literal>, <literal>"wait"</literal>, <literal>"host call"</literal> or <literal>"loop"</literal> (<literal>docs/loops.md#finding-out-what-happened</literal>)</td>
</tr>
<tr>
<td><literal>name</literal></td>
<td>What the kernel computes, or the function that ran on the host</td>
</tr>
<tr>
<td><literal>reason</literal></td>
<td>Why the step ran at that point, such as the function that needed its result, or why a call ran on the host</td>
</tr>
<tr>
<td><literal>file</literal>, <literal>line</literal></td>
<td>Where a host call was made. A function that came from no file gives its name.</td>
</tr>
<tr>
<td><literal>count</literal>, <literal>seconds</literal>, <literal>bytes</literal></td>
<td>How often the step ran, and its total time and bytes</td>
</tr>
<tr>
<td><literal>gbps</literal></td>
<td>Gigabytes a second</td>
</tr>
</informaltable>
<para>While profiling is on, Scilab waits for the device after each step, so a program of many small steps runs slower.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">x = gpuArray(1:1000);
gpuProfile("start");
total = sum(sin(x) .^ 2);
gpuProfile("stop");
gpuProfile("report");
</programlisting>
<para>See also <link linkend="gpuStats">gpuStats</link>, <link linkend="gpuSync">gpuSync</link>.</para>
</refsection>
</refentry>
