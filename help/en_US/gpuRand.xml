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
<para>The generator is Philox, with a stream of its own that starts at seed 0. A seed <literal>s</literal> is a whole number from 0 to 2^53 - 1.
It gives the same numbers on every device, the normal ones up to rounding.</para>
<para><literal>rand(G)</literal> of a GPU matrix also draws on the device, but gives Scilab's own numbers, in the precision of <literal>G</literal>, and leaves
Scilab's generator where <literal>rand(A)</literal> would. Its normal numbers cost two waits. After an odd count of normal numbers, Scilab
holds one back, and its uniform numbers then take as long as they do on the host.</para>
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
