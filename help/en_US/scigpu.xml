<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="scigpu">
<refnamediv><refname>scigpu</refname><refpurpose>GPU matrices for Scilab.</refpurpose></refnamediv>
<refsection><title>Description</title>
<para>Scilab's own operators and functions work on GPU matrices, so the toolbox adds only the functions below.
What runs where (<literal>docs/functions.md</literal>) lists Scilab's functions that run on the GPU.</para>
<para>The device is the GPU, or the CPU when it stands in for one. The host is the CPU and main memory, where Scilab itself
runs. A regular matrix is an ordinary Scilab matrix. A kernel is a small program that the device runs.</para>
<informaltable border="1">
<tr>
<td><emphasis>Purpose</emphasis></td>
<td><emphasis>Functions</emphasis></td>
</tr>
<tr>
<td>Letting the toolbox choose</td>
<td><link linkend="gpuAuto">gpuAuto</link></td>
</tr>
<tr>
<td>Copying to the device and back</td>
<td><link linkend="gpuArray">gpuArray</link>, <link linkend="gpuGet">gpuGet</link>, <link linkend="gpuScope">gpuScope</link>, <link linkend="gpuAdd">gpuAdd</link>, <link linkend="isGpuArray">isGpuArray</link></td>
</tr>
<tr>
<td>Making matrices</td>
<td><link linkend="gpuZeros">gpuZeros</link>, <link linkend="gpuOnes">gpuOnes</link>, <link linkend="gpuEye">gpuEye</link>, <link linkend="gpuRand">gpuRand</link></td>
</tr>
<tr>
<td>Memory</td>
<td><link linkend="gpuFree">gpuFree</link>, <link linkend="gpuTrim">gpuTrim</link>, <link linkend="gpuReset">gpuReset</link></td>
</tr>
<tr>
<td>Measuring</td>
<td><link linkend="gpuSync">gpuSync</link>, <link linkend="gpuStats">gpuStats</link>, <link linkend="gpuProfile">gpuProfile</link></td>
</tr>
<tr>
<td>Devices</td>
<td><link linkend="gpuDevices">gpuDevices</link>, <link linkend="gpuDevice">gpuDevice</link>, <link linkend="gpuDiagnose">gpuDiagnose</link></td>
</tr>
<tr>
<td>Your own kernels</td>
<td><link linkend="gpuKernel">gpuKernel</link>, <link linkend="gpuLaunch">gpuLaunch</link>, <link linkend="gpuImage">gpuImage</link>, <link linkend="gpuCache">gpuCache</link></td>
</tr>
</informaltable>
<informaltable border="1">
<tr>
<td><emphasis>Environment variable</emphasis></td>
<td><emphasis>Meaning</emphasis></td>
</tr>
<tr>
<td><literal>SCIGPU_DEVICE</literal></td>
<td>The device to use: its index, or part of its name</td>
</tr>
<tr>
<td><literal>SCIGPU_MEMORY_LIMIT</literal></td>
<td>The most device memory to use, in bytes</td>
</tr>
<tr>
<td><literal>SCIGPU_CACHE_DIR</literal></td>
<td>The folder of compiled kernels, by default <literal>~/.cache/scigpu</literal></td>
</tr>
<tr>
<td><literal>SCIGPU_AUTO_ALL</literal></td>
<td>For tests: <literal>1</literal> makes <literal>gpuAuto</literal> place every matrix of 16 elements or more</td>
</tr>
<tr>
<td><literal>SCIGPU_FUSION</literal></td>
<td>For tests: <literal>off</literal> gives each operation a kernel of its own</td>
</tr>
<tr>
<td><literal>SCIGPU_LOG</literal></td>
<td><literal>debug</literal> prints what the toolbox does, and <literal>trace</literal> adds each kernel's source</td>
</tr>
</informaltable>
</refsection>
</refentry>
