<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by `make generate` from docs/reference.md. -->
<refentry xmlns="http://docbook.org/ns/docbook" version="5.0-subset Scilab" xml:lang="en" xml:id="gpuDevice">
<refnamediv><refname>gpuDevice</refname><refpurpose>Shows or chooses the current device.</refpurpose></refnamediv>
<refsection><title>Syntax</title>
<synopsis>device = gpuDevice()
device = gpuDevice(index)
device = gpuDevice(name)
</synopsis>
</refsection>
<refsection><title>Description</title>
<para><literal>index</literal> is from <link linkend="gpuDevices">gpuDevices</link>, and <literal>name</literal> is part of a device's or platform's name. New matrices, kernels and
images go to the current device. Existing ones stay where they are, and one operation cannot mix devices.</para>
<para>Until you choose a device, with <literal>gpuDevice</literal> or <literal>SCIGPU_DEVICE</literal>, the toolbox uses the best one that starts.</para>
<informaltable border="1">
<tr>
<td><emphasis>Field</emphasis></td>
<td><emphasis>Meaning</emphasis></td>
</tr>
<tr>
<td><literal>index</literal>, <literal>name</literal>, <literal>platform</literal></td>
<td>Which device it is</td>
</tr>
<tr>
<td><literal>driver</literal>, <literal>version</literal></td>
<td>The versions of the driver and of OpenCL</td>
</tr>
<tr>
<td><literal>kind</literal></td>
<td><literal>"gpu"</literal> or <literal>"cpu"</literal></td>
</tr>
<tr>
<td><literal>current</literal></td>
<td>True for the current device</td>
</tr>
<tr>
<td><literal>fp64</literal></td>
<td>True if the device supports double precision</td>
</tr>
<tr>
<td><literal>memory</literal>, <literal>max_buffer</literal>, <literal>local_memory</literal></td>
<td>In bytes: the device's memory, the largest matrix, and the local memory of one work-group</td>
</tr>
<tr>
<td><literal>compute_units</literal>, <literal>max_group</literal></td>
<td>The number of processors, and the most work-items (parallel runs of a kernel) in one work-group</td>
</tr>
<tr>
<td><literal>max_image2d</literal>, <literal>max_image3d</literal></td>
<td>The largest sizes for <link linkend="gpuImage">gpuImage</link></td>
</tr>
</informaltable>
</refsection>
<refsection><title>Example</title>
<programlisting role="example">device = gpuDevice();
mprintf("%s, %.0f GB\n", device.name, device.memory / 2^30);
</programlisting>
<para>See also <link linkend="gpuDiagnose">gpuDiagnose</link>.</para>
</refsection>
</refentry>
