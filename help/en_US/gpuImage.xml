<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuImage">
<refnamediv><refname>gpuImage</refname><refpurpose>Makes an image for a kernel to sample.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>I = gpuImage(A)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>A</literal> is a real matrix of two or three dimensions, regular or on the GPU. <literal>I</literal> holds its values in single precision. Pass
<literal>I</literal> to a kernel's <literal>read_only image2d_t</literal> or <literal>image3d_t</literal> parameter. In the kernel, <literal>A(i,j,k)</literal> is the <literal>.x</literal> component of the
pixel at <literal>(i-1, j-1, k-1)</literal>. <literal>gpuGet(I)</literal> returns the values as a matrix.</para>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">source = ["kernel void pick(read_only image2d_t image, int2 at, global float *value) {"
          "    *value = read_imagef(image, at).x;"
          "}"];
I = gpuImage([10, 20; 30, 40]);
value = gpuLaunch(gpuKernel(source, "pick"), 1, I, [1, 0], 0);
assert_checkequal(gpuGet(value), 30);
</programlisting>
<para>See also <link linkend="gpuLaunch">gpuLaunch</link>.</para>
</refsection>
</refentry>
