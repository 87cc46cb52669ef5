<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuAuto">
<refnamediv><refname>gpuAuto</refname><refpurpose>Lets the toolbox choose which matrices go to the GPU.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>gpuAuto("on")
gpuAuto("on", "single")
gpuAuto("off")
mode = gpuAuto()
</synopsis>
</refsection>
<refsection><title>Description</title>
<para>After <literal>gpuAuto("on")</literal>, work on large matrices runs on the device wherever that is faster, and your program sees only
regular matrices. With <literal>"single"</literal>, large matrices of doubles are held in single precision. <literal>gpuAuto("off")</literal> brings back
every matrix that the toolbox moved; those from <literal>gpuArray</literal> stay. <literal>gpuAuto()</literal> returns <literal>"on"</literal> or <literal>"off"</literal>. It starts off.
Running a script unedited (<literal>docs/auto.md</literal>) has the details.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">gpuAuto("on");
x = linspace(0, 1, 100001);
total = sum(x .^ 2);
gpuAuto("off");
assert_checkalmostequal(total, 33333.833335);
</programlisting>
<para>See also <link linkend="gpuScope">gpuScope</link>, <link linkend="gpuProfile">gpuProfile</link>.</para>
</refsection>
</refentry>
