<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuRand">
<refnamediv><refname>gpuRand</refname><refpurpose>Makes a matrix of random numbers on the GPU.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>G = gpuRand(m, n, ...)
G = gpuRand(A)
G = gpuRand(..., "normal")
G = gpuRand(..., "single")
gpuRand("seed", s)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para>The size is given as for <link linkend="gpuZeros">gpuZeros</link>. The numbers are uniform between 0 and 1, or with <literal>"normal"</literal> have mean 0
and variance 1. The two options may be combined.</para>
<para><literal>gpuRand</literal> uses the Philox generator, which is separate from Scilab's and starts with seed 0. A seed <literal>s</literal> is a whole
number from 0 to 2^53 - 1. The same seed gives the same numbers on every device, except that normal numbers may differ
by rounding.</para>
<para>If <literal>G</literal> is a GPU matrix, <literal>rand(G)</literal> also runs on the device. It gives the same numbers as Scilab's <literal>rand</literal>, in the
precision of <literal>G</literal>, and advances Scilab's generator just as it would for a regular matrix. For normal numbers, <literal>rand(G)</literal>
waits for the device twice. Scilab makes normal numbers in pairs, so after an odd count it keeps one for later. While it
keeps one, uniform numbers from <literal>rand(G)</literal> take as long as they do on the host.</para>
<para><literal>grand(G, law, ...)</literal> does the same for <literal>"def"</literal>, <literal>"unf"</literal>, <literal>"uin"</literal>, <literal>"nor"</literal> and <literal>"exp"</literal> under the default generator. Other
laws and generators run on the host.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">gpuRand("seed", 7);
n = 100000;
inside = gpuRand(n, 1) .^ 2 + gpuRand(n, 1) .^ 2 &lt; 1;
assert_checkalmostequal(4 * nnz(inside) / n, %pi, 0.01);
</programlisting>
<para>See also <link linkend="gpuOnes">gpuOnes</link>.</para>
</refsection>
</refentry>
